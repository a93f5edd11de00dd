#include "analysis/check/verdict/Rounding.h"

#include <cmath>

namespace loupe::analysis::check {
namespace {

/// The noise is about 16 times a real rounding, and a difference may be this many times what it did.
constexpr double leeway = 4;
/// Noise may leave an element nearly still by chance. Then it counts as much as its array's median, up to
/// this many times its own.
constexpr double mostLuck = 100;
constexpr int64_t medianSamples = 1024;
/// In units of the last place.
constexpr uint64_t nearSteps = 4;

double numberDistance(const Array &left, const Array &right, int64_t index) {
  if (identicalAt(left, right, index))
    return 0;
  if (left.element.isFloat())
    return distanceAt(left, right, index);
  const auto valueOf = [&](const Array &array) {
    return static_cast<double>(llvm::SignExtend64(array.bitsAt(index), array.element.bits));
  };
  return std::max(std::abs(valueOf(left) - valueOf(right)), 1.0);
}

double medianMove(const Array &plain, const Array &noisy) {
  std::vector<double> moves;
  for (int64_t index = 0; index < plain.size(); index += (plain.size() / medianSamples) | 1)
    if (const double move = numberDistance(plain, noisy, index); move > 0 && std::isfinite(move))
      moves.push_back(move);
  llvm::sort(moves);
  return moves.empty() ? 0 : moves[moves.size() / 2];
}

} // namespace

Survey survey(const Comparison &comparison, const Outcome &before, const Outcome &after, double share,
              bool signedZeros) {
  Survey found;
  for (const auto &[array, left, right] : llvm::enumerate(before.arrays, after.arrays))
    for (int64_t index = 0, size = left.bytes == right.bytes ? 0 : left.size(); index < size; ++index) {
      if (comparison.isUndefined(array, index))
        continue;
      const bool isFloat = left.element.isFloat();
      found.overflows |= isFloat && !std::isfinite(left.floatAt(index));
      if (identicalAt(left, right, index))
        continue;
      const double distance = numberDistance(left, right, index);
      const auto isWithin = [&](uint64_t steps) {
        return isFloat && std::isfinite(distance) &&
               left.bitsAt(index) - right.bitsAt(index) + steps <= 2 * steps;
      };
      const bool isClose = isWithin(1) || (isFloat && std::isfinite(distance) &&
                                           distance <= share * std::abs(left.floatAt(index)));
      found.showsRounding |= isClose && distance > 0;
      if (!isClose || (distance == 0 && signedZeros))
        found.mismatches.push_back({array, index, distance, isWithin(nearSteps)});
    }
  return found;
}

void dropRoundingErrors(std::vector<Mismatch> &mismatches, const Outcome &plain, const Outcome &noisy,
                        llvm::function_ref<bool(const Mismatch &)> mayExcuse) {
  std::vector<std::optional<double>> medians(plain.arrays.size());
  std::erase_if(mismatches, [&](const Mismatch &mismatch) {
    const Array &still = plain.arrays[mismatch.array], &shaken = noisy.arrays[mismatch.array];
    if (still.shape != shaken.shape || !mayExcuse(mismatch))
      return false;
    std::optional<double> &median = medians[mismatch.array];
    median = median ? *median : medianMove(still, shaken);
    const double move = numberDistance(still, shaken, mismatch.index);
    return move > 0 && mismatch.distance <= leeway * std::max(move, std::min(*median, mostLuck * move));
  });
}

} // namespace loupe::analysis::check

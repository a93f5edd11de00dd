#include "analysis/check/verdict/Rounding.h"

#include "analysis/check/verdict/Contracts.h"

namespace loupe::analysis::check {
namespace {

/// A value on the brink of a clamp or a comparison tips over in about half of the noisy runs.
constexpr int noisyRuns = 24;
/// The noise is about ten times a real rounding, and a difference may be this many times what it did.
constexpr double leeway = 4;
/// Noise may leave an element nearly still by chance. Then it counts as much as its array's median, up to
/// this many times its own.
constexpr double mostLuck = 100;
constexpr int64_t medianSamples = 1024;

/// The largest magnitude among its finite floats.
double largestIn(const Array &array) {
  double largest = 0;
  for (int64_t index = 0, size = array.element.isFloat() ? array.size() : 0; index < size; ++index)
    if (const double value = std::abs(array.floatAt(index)); std::isfinite(value))
      largest = std::max(largest, value);
  return largest;
}

double medianMove(const Array &plain, const Array &noisy) {
  std::vector<double> moves;
  for (int64_t index = 0; index < plain.size(); index += (plain.size() / medianSamples) | 1)
    if (const double move = distanceAt(plain, noisy, index); move > 0 && std::isfinite(move))
      moves.push_back(move);
  llvm::sort(moves);
  return moves.empty() ? 0 : moves[moves.size() / 2];
}

/// Drops the mismatches that moved about as far between a plain and a noisy run of one side.
void dropMovedByNoise(std::vector<Mismatch> &mismatches, const Outcome &plain, const Outcome &noisy) {
  std::vector<std::optional<double>> medians(plain.arrays.size());
  std::erase_if(mismatches, [&](const Mismatch &mismatch) {
    const Array &still = plain.arrays[mismatch.array], &moved = noisy.arrays[mismatch.array];
    if (mismatch.index < 0 || still.shape != moved.shape)
      return false;
    std::optional<double> &median = medians[mismatch.array];
    median = median ? *median : medianMove(still, moved);
    const double move = distanceAt(still, moved, mismatch.index);
    return move > 0 && std::isinf(move) == std::isinf(mismatch.distance) &&
           mismatch.distance <= leeway * std::max(move, std::min(*median, mostLuck * move));
  });
}

/// Printed floats have been widened, whatever type they had.
Element elementOf(const Outcome &outcome, size_t array) {
  return array + 1 == outcome.arrays.size() ? Element{Element::F32, 32} : outcome.arrays[array].element;
}

} // namespace

double Rounding::toleranceOf(Element element) const {
  return settings.tolerance.value_or(toleranceFor(settings.contract, element, test.inputs.traits));
}

/// What the user's tolerance is a share of. A result of few elements may cancel to nearly nothing by chance,
/// so a run's largest counts as no smaller than that of the median ordinary run.
double Rounding::scaleOf(const Round &round, size_t array) {
  if (medianLargest.empty()) {
    std::vector<std::vector<double>> largest(round.before.arrays.size());
    for (int number = 0; number < std::ssize(test.plan) && test.plan[number].isOrdinary(); ++number)
      if (auto drawn = llvm::expectedToOptional(test.inputs.draw(test.plan[number], number, 0))) {
        const Outcome outcome =
            runner.runOriginal({test.plan[number], number, std::move(*drawn)}, Junk::Zero);
        for (auto [all, each] : llvm::zip(largest, outcome.arrays))
          all.push_back(largestIn(each));
      }
    for (std::vector<double> &all : largest) {
      llvm::sort(all);
      medianLargest.push_back(all.empty() ? 0 : all[(all.size() - 1) / 2]);
    }
  }
  return std::max(largestIn(round.before.arrays[array]), medianLargest[array]);
}

void Rounding::findMismatches(Round &round) {
  const bool isExact = settings.contract == FloatContract::Exact;
  const size_t printed = round.before.arrays.size() - printedElements.size();
  std::vector<std::optional<double>> scales(round.before.arrays.size());
  forEachMismatch(round.before, round.after, [&](const Mismatch &it) {
    const Array &array = round.before.arrays[it.array];
    if (settings.probed[0] && it.array < printed)
      return;
    if (!isExact && array.element.isFloat() && std::isfinite(it.distance)) {
      std::optional<double> &scale = scales[it.array];
      if (!scale)
        scale = settings.tolerance ? scaleOf(round, it.array) : largestIn(array);
      const Element element = elementOf(round.before, it.array);
      const double size = settings.tolerance ? *scale : std::abs(array.floatAt(it.index));
      roundsDifferently |= it.distance > 0 && it.distance <= std::sqrt(epsilonOf(element)) * *scale;
      if (it.distance > 0 &&
          it.distance <= std::max(toleranceOf(element) * size, flushedBelow(settings.contract, element)))
        return;
    }
    round.mismatches.push_back(it);
  });
  // The sign of a zero depends on the order of a sum, and some ops and flags leave it open.
  const Traits &traits = test.inputs.traits;
  if (!isExact && (roundsDifferently || settings.tolerance || traits.assumesFinite || traits.mixesZeros))
    std::erase_if(round.mismatches, [](const Mismatch &it) { return it.distance == 0; });
}

void Rounding::dropRoundingErrors(Round &round) {
  std::vector<Mismatch> &mismatches = round.mismatches;
  if (!roundsDifferently || (settings.tolerance && round.plan.isOrdinary()) ||
      (ruleFor(settings.contract, round.plan.inputClass) == Rule::Relax &&
       llvm::any_of(mismatches, [](const Mismatch &it) { return std::isinf(it.distance); })))
    return;
  size_t atFirst = 0;
  for (int seed = 1; seed <= noisyRuns && !runner.isOutOfTime; ++seed) {
    // Only an approximation may be less exact than the original's own terms make it.
    for (const auto &[side, plain] : {std::pair(&test.after, &round.after), {&test.before, &round.before}})
      if (!mismatches.empty() && (side == &test.before || settings.contract == FloatContract::Approximates))
        if (const Outcome noisy = runner.runPerturbed(*side, round, *plain, seed);
            noisy.ending == Ending::Finished)
          dropMovedByNoise(mismatches, *plain, noisy);
    // What rounding explains falls by half or more each time.
    atFirst = seed == 1 ? mismatches.size() : atFirst;
    if (seed >= 3 && mismatches.size() >= noisyRuns && mismatches.size() * 2 > atFirst)
      break;
  }
}

void Rounding::measureError(const Round &round, Check &check) const {
  std::vector<double> distances(round.before.arrays.size());
  if (round.plan.isOrdinary())
    forEachMismatch(round.before, round.after, [&](const Mismatch &it) {
      distances[it.array] = std::max(distances[it.array], std::isfinite(it.distance) ? it.distance : 0);
    });
  for (const auto &[index, distance, array] : llvm::enumerate(distances, round.before.arrays))
    if (const double largest =
            distance == 0 ? 0 : std::max(largestIn(array), medianLargest.empty() ? 0 : medianLargest[index]);
        largest > 0 && distance / largest > check.largestError) {
      check.largestError = distance / largest;
      check.tolerance = toleranceOf(elementOf(round.before, index));
    }
}

} // namespace loupe::analysis::check

#include "analysis/cost/memory/Footprint.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <cmath>
#include <numeric>

namespace loupe::analysis::cost {
namespace {

/// Keeps the sums of offsets in range, whatever loops a file has.
constexpr int64_t widestSpan = int64_t{1} << 54;

} // namespace

int64_t spreadIndex(int sample, size_t axis, int64_t count) {
  static const auto steps = llvm::map_to_vector(std::array{5, 2, 3, 7, 11, 13, 19, 23, 29, 31, 41, 43},
                                                [](int prime) { return (1 + std::sqrt(prime)) / 2; });
  const double turns = (sample + 1) * steps[axis % steps.size()];
  return static_cast<int64_t>((turns - std::floor(turns)) * static_cast<double>(count));
}

Footprint::Footprint(const Access &access, size_t depth, int64_t lineBytes)
    : lineBytes(lineBytes), runBytes(access.bytes) {
  llvm::SmallVector<Axis> moving;
  int64_t alignment = lineBytes;
  for (size_t index = 0; index <= access.movements.size(); ++index) {
    const Movement &movement = index == 0 ? access.elements : access.movements[index - 1];
    if (movement.stride == 0 || movement.count < 2 || movement.stride < -widestSpan ||
        movement.stride > widestSpan)
      continue;
    const int64_t stride = std::abs(movement.stride), count = std::min(movement.count, widestSpan / stride);
    alignment = std::gcd(alignment, stride);
    if (index <= depth) {
      moving.push_back({stride, count});
      lowest += std::min<int64_t>(movement.stride, 0) * (count - 1);
    }
  }

  std::ranges::sort(moving, {}, &Axis::stride);
  for (const auto [stride, count] : moving) {
    if (axes.empty() && stride < runBytes + lineBytes) {
      runBytes += stride * (count - 1);
      continue;
    }
    // Windows overlap: 3 rows of a filter at each of 56 rows are 58 rows.
    if (!axes.empty()) {
      Axis &inner = axes.back();
      const int64_t shared = std::gcd(inner.stride, stride);
      const int64_t joined = (inner.stride * (inner.count - 1) + stride * (count - 1)) / shared + 1;
      if ((joined - 1) / count < inner.count) {
        inner = {shared, joined};
        continue;
      }
    }
    axes.push_back({stride, count});
  }

  const auto misalignment = static_cast<int64_t>((access.address + lowest) % alignment);
  const int64_t crossed = llvm::alignDown(misalignment + runBytes - 1, alignment);
  lineCount = static_cast<double>(crossed) / static_cast<double>(lineBytes) + 1;
  int64_t span = runBytes + lineBytes;
  for (const Axis &axis : axes) {
    lineCount *= static_cast<double>(axis.count);
    span += axis.stride * (axis.count - 1);
  }
  lineCount = std::min(lineCount, static_cast<double>(span) / static_cast<double>(lineBytes) + 1);
}

int64_t Footprint::offsetOf(int sample) const {
  // The lines at a run's ends count as much as those in it.
  int64_t offset = lowest + std::clamp<int64_t>(spreadIndex(sample, 0, runBytes + lineBytes) - lineBytes / 2,
                                                0, runBytes - 1);
  for (const auto &[index, axis] : llvm::enumerate(axes))
    offset += axis.stride * spreadIndex(sample, index + 1, axis.count);
  return offset;
}

bool Footprint::touches(int64_t offset) const {
  // Finds the last run that starts at or before the line's last byte.
  int64_t rest = offset + lineBytes - 1 - lowest;
  if (rest < 0)
    return false;
  for (const Axis &axis : llvm::reverse(axes))
    rest -= axis.stride * std::min(rest / axis.stride, axis.count - 1);
  return rest < runBytes + lineBytes - 1;
}

double Footprint::crowding(int64_t wayBytes) const {
  const auto alignmentOf = [&](const Axis &axis) { return std::gcd(axis.stride, wayBytes); };
  double most = 0;
  for (const Axis &finest : axes) {
    auto bytes = static_cast<double>(alignmentOf(finest));
    for (const Axis &axis : axes)
      bytes *= alignmentOf(axis) >= alignmentOf(finest) ? static_cast<double>(axis.count) : 1;
    most = std::max(most, bytes);
  }
  return most;
}

} // namespace loupe::analysis::cost

#pragma once

#include "analysis/check/execute/Array.h"

#include <cmath>
#include <random>
#include <vector>

namespace loupe::analysis::check {

/// The standard distributions won't do, as their values differ between libraries.
class Random {
public:
  explicit Random(uint64_t seed) : engine(seed) {}

  uint64_t bits() { return engine(); }
  int64_t between(int64_t low, int64_t high) { return low + static_cast<int64_t>(bits() % (high - low + 1)); }
  bool oneIn(int64_t count) { return bits() % count == 0; }
  template <typename T> T oneOf(const std::vector<T> &values) { return values[bits() % values.size()]; }
  template <typename T> T oneOf(std::initializer_list<T> list) { return list.begin()[bits() % list.size()]; }
  /// From 0.125 to 1. Never near zero, so that no term can go missing unseen.
  double size() {
    const double value = 0.125 + 0.875 * static_cast<double>(bits() >> 11) * 0x1p-53;
    return sizeSteps == 0 ? value : std::ceil(value * sizeSteps) / sizeSteps;
  }
  double eitherSign(double value) { return oneIn(2) ? -value : value; }

  /// With `sizeSteps` there are few different values, so a long array can be picked from its first ones.
  /// Drawing each would take longer than the run does.
  bool picksFromSample(int64_t count) const { return sizeSteps > 0 && count > sampleSize; }

  void fill(Array &values, int64_t count, llvm::function_ref<void()> appendOne) {
    const int64_t drawn = picksFromSample(count) ? sampleSize : count, width = values.element.bytes();
    for (int64_t index = 0; index < drawn; ++index)
      appendOne();
    values.bytes.resize(count * width);
    char *data = values.bytes.data();
    for (uint64_t index = drawn, picks = 0; std::cmp_less(index, count); ++index) {
      picks = index % 4 == 0 ? bits() : picks / sampleSize;
      copyElement(data + index * width, data + picks % sampleSize * width, width);
    }
  }

  /// Unless it is 0, a size is a multiple of its inverse.
  double sizeSteps = 0;

private:
  static constexpr int sampleSize = 4096;
  std::mt19937_64 engine;
};

} // namespace loupe::analysis::check

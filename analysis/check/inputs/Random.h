#pragma once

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
  template <typename T> T oneOf(std::initializer_list<T> values) {
    return values.begin()[bits() % values.size()];
  }
  template <typename T> T oneOf(const std::vector<T> &values) { return values[bits() % values.size()]; }
  /// From 0.125 to 1. Never near zero, so that no term can go missing unseen.
  double size() {
    const double value = 0.125 + 0.875 * static_cast<double>(bits() >> 11) * 0x1p-53;
    return sizeSteps == 0 ? value : std::ceil(value * sizeSteps) / sizeSteps;
  }
  double eitherSign(double value) { return oneIn(2) ? -value : value; }

  /// Unless it is 0, a size is a multiple of its inverse.
  double sizeSteps = 0;

private:
  std::mt19937_64 engine;
};

} // namespace loupe::analysis::check

#pragma once

#include <random>
#include <vector>

namespace loupe::analysis::check {

/// Not the standard distributions, whose values differ between libraries.
class Dice {
public:
  explicit Dice(uint64_t seed) : random(seed) {}

  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random() % (high - low + 1));
  }
  bool oneIn(int64_t count) { return random() % count == 0; }
  template <typename T> T oneOf(std::initializer_list<T> values) {
    return values.begin()[random() % values.size()];
  }
  template <typename T> T oneOf(const std::vector<T> &values) { return values[random() % values.size()]; }
  /// From 0.125 to 1. Never near zero, so that no term can go missing unseen.
  double size() { return 0.125 + 0.875 * static_cast<double>(random() >> 11) * 0x1p-53; }
  double eitherSign(double value) { return oneIn(2) ? -value : value; }

  std::mt19937_64 random;
};

} // namespace loupe::analysis::check

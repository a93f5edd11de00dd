// The instructions that one call executes, in order, with all repetition folded.
#pragma once

#include <compare>
#include <map>
#include <vector>

namespace loupe::analysis::cost {

/// A stretch, run `count` times in a row. Behind a branch on data, that is a fraction.
struct Repeat {
  int stretch = 0;
  double count = 1;

  auto operator<=>(const Repeat &) const = default;
};

/// Either straight-line code, or a sequence of earlier stretches.
struct Stretch {
  int begin = 0;
  int end = 0;
  /// In force at `begin`.
  int vectorType = -1;
  std::vector<Repeat> parts;
  /// Instructions executed.
  double length = 0;
};

/// Equal stretches get equal numbers.
class Trace {
public:
  int straight(int begin, int end, int vectorType);
  int sequence(const std::vector<Repeat> &parts);
  static void append(std::vector<Repeat> &parts, Repeat part);

  const Stretch &operator[](int stretch) const { return stretches[stretch]; }
  /// How often each of `instructionCount` instructions runs in `root`.
  std::vector<double> executions(int root, size_t instructionCount) const;

private:
  std::vector<Stretch> stretches;
  std::map<std::pair<int, int>, int> straights;
  std::map<std::vector<Repeat>, int> sequences;
};

} // namespace loupe::analysis::cost

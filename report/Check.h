// Whether two functions compute the same.
#pragma once

#include <optional>
#include <string>

namespace loupe {

enum class Verdict { Unchecked, Same, Different };

struct Check {
  Verdict verdict = Verdict::Unchecked;
  /// The runs and the largest error; or the first differing element; or why there is no verdict.
  std::string detail = "the check was not asked for";
  /// For `Different`: the arguments of the run that differed, shortened where long.
  std::string input;
  /// The rest is for `Different` too. The number of that run, and a command that makes only that one.
  std::optional<int> run;
  std::string command;
  /// The first step at fault, and its `Step::number`.
  std::optional<std::string> step;
  std::optional<int> stepNumber;
  /// The first layer whose value differs: its line in the input, and its label.
  std::optional<int> line;
  std::string layer;
  /// The index of the first result that differs, if it is one.
  std::optional<int> result;
  /// For `Unchecked`: no run was made, as a side can't be compiled or called.
  bool isUnrunnable = false;
  /// For `Unchecked`: the sides disagreed on some input, and the cause was not found.
  bool sawDifference = false;

  bool disagrees() const { return verdict == Verdict::Different || sawDifference; }
};

} // namespace loupe

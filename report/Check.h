// Whether two functions compute the same.
#pragma once

#include <string>

namespace loupe {

enum class Verdict { Unchecked, Same, Different };

struct Check {
  Verdict verdict = Verdict::Unchecked;
  /// The runs and the largest error; or the first differing element; or why there is no verdict.
  std::string detail = "the check was not asked for";
  /// For `Different`: the arguments of the run that differed, shortened where long.
  std::string input;
};

} // namespace loupe

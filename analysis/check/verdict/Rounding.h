// Tells the differences that rounding explains from those that it does not.
#pragma once

#include "analysis/check/verdict/Runner.h"

namespace loupe::analysis::check {

class Rounding {
public:
  Rounding(const DifferentialTest &test, Runner &runner)
      : settings(test.settings), test(test), runner(runner) {}

  /// Gives the round the mismatches that are beyond the tolerance.
  void findMismatches(Round &round);
  /// Drops those that noise moves as far.
  void dropRoundingErrors(Round &round);
  /// Raises `check.largestError` to that of the round.
  void measureError(const Round &round, Check &check) const;

  const CheckSettings &settings;
  /// A transform said so, or a run showed it. Until then, rounding explains nothing.
  bool roundsDifferently = settings.isKnownToRound && settings.contract != FloatContract::Exact;

private:
  double toleranceOf(Element element) const;
  double scaleOf(const Round &round, size_t array);

  const DifferentialTest &test;
  Runner &runner;
  std::vector<double> medianLargest;
};

} // namespace loupe::analysis::check

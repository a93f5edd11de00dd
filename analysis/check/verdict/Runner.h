// Runs a side on one input, within limits that follow from what the earlier runs took.
#pragma once

#include "analysis/check/verdict/DifferentialTest.h"
#include "analysis/check/verdict/Mismatches.h"

namespace loupe::analysis::check {

/// One input, and what each side made of it.
struct Round {
  const PlannedRun &plan;
  int number;
  std::vector<Input> inputs;
  Junk junk;
  Outcome before;
  Outcome after;
  /// The elements that differ, less those that have been explained so far.
  std::vector<Mismatch> mismatches;
};

/// A clause such as "does not end".
std::string describeEnding(const Outcome &outcome, const Guards &guards);

class Runner {
public:
  explicit Runner(const DifferentialTest &test) : test(test) {}

  Outcome runOriginal(const Round &round, Junk junk);
  Outcome runChanged(const Round &round, Junk junk);
  Outcome runPerturbed(CompiledSide &side, const Round &round, const Outcome &plain, int seed);
  Outcome searchForRaces(CompiledSide &side, const Round &round);

  std::chrono::milliseconds timeLeft() const;
  bool isOutOfTime = false;

private:
  static constexpr int64_t firstStepLimit = int64_t{1} << 28;

  Outcome start(EntryPoint entry, const Round &round, Junk junk, int64_t steps,
                std::chrono::milliseconds time, int64_t noiseSeed = 0);

  const DifferentialTest &test;
  /// The most that an ordinary run of the original took.
  int64_t usualSteps = 0;
  std::chrono::milliseconds usualTime{};
  int64_t stepLimit = firstStepLimit;
};

} // namespace loupe::analysis::check

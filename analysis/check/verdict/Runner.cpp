#include "analysis/check/verdict/Runner.h"

#include "analysis/check/execute/Sandbox.h"
#include "analysis/check/inputs/Random.h"
#include "support/Limits.h"

#include <csignal>
#include <cstring>

using namespace std::chrono_literals;
using std::chrono::ceil, std::chrono::milliseconds;

namespace loupe::analysis::check {

/// The changed side counts as endless once it has taken this long, and this many times the original's time.
constexpr milliseconds leastPatience = 2s;
constexpr int patienceFactor = 100;
/// Once one input has proved endless, others get fewer steps.
constexpr int64_t laterStepLimit = int64_t{1} << 20;
/// An edge value is often a huge trip count. Such a run gets this, and so many times what the ordinary ones
/// took.
constexpr int64_t edgeSteps = 1 << 14;
constexpr milliseconds edgeTime = 200ms;
constexpr int edgeFactor = 16;

std::string describeEnding(const Outcome &outcome, const Guards &guards) {
  switch (outcome.ending) {
  case Ending::Fault:
    if (outcome.code >= 0 && outcome.code < std::ssize(guards.faults))
      return guards.faults[outcome.code];
    return "divides by zero, or overflows a division";
  case Ending::Signal:
    if (outcome.code == SIGSYS)
      return "attempts a forbidden system call";
    return std::string("crashes (") + strsignal(static_cast<int>(outcome.code)) + ")";
  case Ending::StrayWrite:
    return "writes outside the elements of argument " + std::to_string(outcome.code);
  case Ending::OutOfSteps:
    return "does not end";
  case Ending::OutOfTime:
    return "does not end in time";
  case Ending::OutOfMemory:
    return "runs out of memory";
  case Ending::TooMuchOutput:
    return "gives more output than can be compared";
  case Ending::Unconfined:
    return std::string("can't be confined on this system (seccomp: ") +
           strerror(static_cast<int>(outcome.code)) + ")";
  default:
    return outcome.cause;
  }
}

milliseconds Runner::timeLeft() const {
  return std::max(1ms, std::chrono::floor<milliseconds>(test.deadline - std::chrono::steady_clock::now()));
}

Outcome Runner::start(EntryPoint entry, const Round &round, Junk junk, int64_t steps, milliseconds time,
                      int64_t noiseSeed) {
  // A second call shows what a global's first value can hide.
  const int calls = llvm::any_of(test.outputs, [](const Output &it) { return !it.symbol.empty(); }) ? 2 : 1;
  Outcome outcome = entry ? runConfined({entry, round.inputs, test.outputs, junk, calls, steps, time,
                                         timeLeft(), round.number, noiseSeed})
                          : Outcome();
  if (outcome.ending == Ending::Lost && timeLeft() == 1ms) {
    isOutOfTime = true;
    outcome.cause = "does not end in time";
  }
  return outcome;
}

Outcome Runner::runOriginal(const Round &round, Junk junk) {
  const EntryPoint entry = test.before.entry(Variant::Plain);
  if (!round.plan.isOrdinary() && !test.settings.onlyRun) {
    const int64_t elements =
        llvm::sum_of(llvm::map_range(round.inputs, [](const Input &it) { return it.values.size(); }));
    return start(entry, round, junk, edgeSteps + edgeFactor * (usualSteps + elements),
                 edgeTime + edgeFactor * usualTime);
  }
  Outcome outcome = start(entry, round, junk, stepLimit, limits::checkTime / 4);
  if (outcome.ending == Ending::Finished) {
    usualSteps = std::max(usualSteps, std::min(outcome.observations.steps, firstStepLimit));
    usualTime = std::max(usualTime, ceil<milliseconds>(outcome.processorTime));
  }
  stepLimit = outcome.ending == Ending::OutOfSteps ? laterStepLimit : stepLimit;
  isOutOfTime |= outcome.ending == Ending::OutOfTime;
  return outcome;
}

Outcome Runner::runChanged(const Round &round, Junk junk) {
  return start(test.after.entry(Variant::Plain), round, junk, INT64_MAX,
               std::max(leastPatience, ceil<milliseconds>(round.before.processorTime * patienceFactor)));
}

Outcome Runner::runPerturbed(CompiledSide &side, const Round &round, const Outcome &plain, int seed) {
  // Noise may keep a loop from ever meeting its end.
  return start(side.entry(Variant::WithNoise), round, round.junk,
               edgeSteps + edgeFactor * std::min(plain.observations.steps, firstStepLimit),
               edgeTime + edgeFactor * ceil<milliseconds>(plain.processorTime),
               static_cast<int64_t>(Random(seed).bits()));
}

Outcome Runner::searchForRaces(CompiledSide &side, const Round &round) {
  return start(side.entry(Variant::WithRaceSearch), round, round.junk, INT64_MAX, limits::checkTime / 4);
}

} // namespace loupe::analysis::check

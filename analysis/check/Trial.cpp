#include "analysis/check/Trial.h"

#include "analysis/check/Differences.h"
#include "analysis/check/Sandbox.h"
#include "report/Limits.h"
#include "report/Numbers.h"

#include <llvm/Support/Format.h>

#include <csignal>
#include <cstring>

using namespace std::chrono_literals;
using std::chrono::milliseconds;

namespace loupe::analysis::check {
namespace {

/// The changed side counts as endless once it has taken this long, and this many times the original's time.
constexpr milliseconds leastPatience = 2s;
constexpr int patienceFactor = 100;
/// Once one input has proved endless, others get fewer steps.
constexpr int64_t firstStepLimit = int64_t{1} << 28;
constexpr int64_t laterStepLimit = int64_t{1} << 20;

std::string shortNumber(double value) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.2g", value);
  return text;
}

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
  default:
    return outcome.cause;
  }
}

/// Such an end says more of the check than of the function.
bool meetsLimit(const Outcome &outcome) {
  return llvm::is_contained({Ending::Lost, Ending::OutOfMemory, Ending::TooMuchOutput}, outcome.ending) ||
         (outcome.ending == Ending::Signal && outcome.code == SIGSYS);
}

/// An input that the original accepts, and what each side made of it.
struct Round {
  int run;
  int attempt;
  std::vector<Input> inputs;
  Outcome before;
  Outcome after;
  Undefined undefined;
  std::vector<Difference> differences;
};

class Judge {
public:
  explicit Judge(const Trial &trial) : trial(trial) {
    // A second call shows what a global's first value can hide.
    calls = llvm::any_of(trial.outputs, [](const Output &output) { return !output.symbol.empty(); }) ? 2 : 1;
  }

  Check decide() {
    const int planned = trial.inputs.runCount();
    // Without arguments, another attempt would be the same run.
    const int attempts = trial.inputs.signature.arguments.empty() ? 1 : InputSource::attempts;
    milliseconds longestRun = 0ms;
    for (int run = 0; run < planned && !verdict && !outOfTime; ++run) {
      const milliseconds timeBefore = timeLeft();
      for (int attempt = 0; attempt < attempts && !verdict && !outOfTime; ++attempt)
        if (std::optional<Round> round = play(run, attempt)) {
          keep(*round);
          break;
        }
      // A run that the deadline cuts short would leave no verdict at all.
      longestRun = std::max(longestRun, timeBefore - timeLeft());
      outOfTime |= run + 1 < planned && timeLeft() < 2 * longestRun;
    }
    if (!verdict)
      weighFloats();
    if (verdict)
      return *verdict;

    // A few survivors are likely to be the inputs on which the function does nothing.
    if (kept.empty())
      return {Verdict::Unchecked, "on every input tried, the original " + firstRejection};
    if (!outOfTime && std::ssize(kept) * 2 < planned)
      return {Verdict::Unchecked, "on most inputs tried, the original " + firstRejection};
    if (!blindSpot.empty())
      return {Verdict::Unchecked,
              "in the original, all of " + blindSpot + " depends on uninitialized memory"};
    return {Verdict::Same, summary()};
  }

private:
  struct KeptRound {
    int run;
    int attempt;
    std::vector<Difference> differences;
  };

  milliseconds timeLeft() const {
    return std::max(
        1ms, std::chrono::duration_cast<milliseconds>(trial.deadline - std::chrono::steady_clock::now()));
  }

  static Junk junkOf(int run) { return static_cast<Junk>(run % static_cast<int>(Junk::Zero)); }

  Outcome start(const Contestant &side, const Round &round, Junk junk, int64_t steps, milliseconds time) {
    Outcome outcome =
        runConfined({side.entry, round.inputs, trial.outputs, junk, calls, steps, time, timeLeft()});
    if (outcome.ending == Ending::Unconfined)
      verdict = {Verdict::Unchecked, std::string("the code can't be confined on this system (seccomp: ") +
                                         strerror(static_cast<int>(outcome.code)) + ")"};
    if (outcome.ending == Ending::Lost && timeLeft() == 1ms) {
      outOfTime = true;
      outcome.cause = "does not end in time";
    }
    return outcome;
  }

  /// Null where the input has to be discarded.
  std::optional<Outcome> runOriginal(const Round &round, Junk junk) {
    Outcome outcome = start(trial.before, round, junk, stepLimit, limits::checkTime / 4);
    if (outcome.ending == Ending::Finished)
      return outcome;
    if (outcome.ending == Ending::OutOfSteps)
      stepLimit = laterStepLimit;
    outOfTime |= outcome.ending == Ending::OutOfTime;
    reject(describeEnding(outcome, trial.before.guards));
    return std::nullopt;
  }

  void reject(const std::string &cause) {
    if (discarded++ == 0)
      firstRejection = cause;
  }

  std::optional<Round> play(int run, int attempt) {
    llvm::Expected<std::vector<Input>> inputs = trial.inputs.draw(run, attempt);
    if (!inputs) {
      verdict = {Verdict::Unchecked, toString(inputs.takeError())};
      return std::nullopt;
    }
    Round round{run, attempt, std::move(*inputs)};
    std::optional<Outcome> before = runOriginal(round, junkOf(run));
    if (!before)
      return std::nullopt;
    round.before = std::move(*before);
    const milliseconds patience =
        std::max(leastPatience, std::chrono::ceil<milliseconds>(round.before.processorTime * patienceFactor));
    round.after = start(trial.after, round, junkOf(run), std::numeric_limits<int64_t>::max(), patience);
    if (verdict)
      return std::nullopt;

    if (round.after.ending != Ending::Finished) {
      if (meetsLimit(round.after) || findUndefined(round, /*thoroughly=*/true))
        blameChangedSide(round);
      return std::nullopt;
    }
    measure(round);
    const bool suspect = llvm::any_of(round.differences, [&](const Difference &difference) {
      return difference.isExact || difference.distance > trial.tolerance * difference.largest;
    });
    // Junk among the results could pass for the largest result, and so widen the tolerance.
    const bool inexact =
        llvm::any_of(round.differences, [](const Difference &one) { return one.distance > 0; });
    if (suspect || (inexact && trial.before.guards.holdsJunk)) {
      if (!findUndefined(round, suspect))
        return std::nullopt;
      if (anyUndefined(round))
        measure(round);
    }
    return round;
  }

  Comparison comparisonOf(const Round &round) const {
    return {trial.outputs, round.before, round.after, round.undefined};
  }

  void measure(Round &round) const { round.differences = comparisonOf(round).measure(trial.tolerance == 0); }

  static bool anyUndefined(const Round &round) {
    return llvm::any_of(round.undefined, [](const llvm::BitVector &marks) { return !marks.empty(); });
  }

  /// Runs the original again with other junk. False if that shows the input to be invalid.
  bool findUndefined(Round &round, bool thoroughly) {
    for (const Junk junk : {Junk::Low, Junk::High, Junk::NotANumber, Junk::Zero}) {
      if (junk == junkOf(round.run))
        continue;
      const std::optional<Outcome> again = runOriginal(round, junk);
      if (!again) {
        // The sides disagree, so running out of time here must not end in a pass.
        if (outOfTime && thoroughly && !verdict)
          verdict = {Verdict::Unchecked, "the sides disagree, and time ran out before the cause was found"};
        return false;
      }
      if (!markUndefined(round.before, *again, round.undefined)) {
        reject("gives a shape or a printed text that depends on uninitialized memory");
        return false;
      }
      if (!thoroughly && !anyUndefined(round))
        break;
    }
    return true;
  }

  void blameChangedSide(const Round &round) {
    const std::string cause = "the changed function " + describeEnding(round.after, trial.after.guards);
    if (meetsLimit(round.after))
      verdict = {Verdict::Unchecked, cause};
    else
      verdict = {Verdict::Different, cause + ", where the original returns",
                 trial.inputs.describe(round.inputs)};
  }

  void keep(const Round &round) {
    for (auto [array, difference] : llvm::enumerate(round.differences)) {
      if (difference.isExact)
        return convict(round, array, difference.largest);
      if (difference.isBlind)
        blindSpot = comparisonOf(round).nameOf(array);
    }
    kept.push_back({round.run, round.attempt, round.differences});
  }

  /// A result of few elements may cancel to nearly nothing by chance, so a run's largest result counts as no
  /// smaller than that of the median run.
  double medianLargest(size_t array) const {
    std::vector<double> largest;
    largest.reserve(kept.size());
    for (const KeptRound &round : kept)
      largest.push_back(round.differences[array].largest);
    llvm::sort(largest);
    return largest[(largest.size() - 1) / 2];
  }

  void weighFloats() {
    for (const KeptRound &round : kept)
      for (auto [array, difference] : llvm::enumerate(round.differences)) {
        if (difference.distance == 0)
          continue;
        const double scale = std::max(difference.largest, medianLargest(array));
        largestError = std::max(largestError, difference.distance / scale);
        if (difference.distance <= trial.tolerance * scale)
          continue;
        // Played again, as keeping every run's arrays would take too much memory.
        if (const std::optional<Round> again = play(round.run, round.attempt))
          return convict(*again, array, scale);
        verdict = {Verdict::Different, errorClause(difference.distance / scale)};
        return;
      }
  }

  std::string errorClause(double error) const {
    return "largest error " + shortNumber(error) +
           (trial.tolerance > 0 && error > 0 ? " (tolerance " + shortNumber(trial.tolerance) + ")" : "");
  }

  void convict(const Round &round, size_t array, double scale) {
    const std::optional<double> allowed =
        trial.tolerance > 0 ? std::optional(trial.tolerance * scale) : std::nullopt;
    std::string detail = comparisonOf(round).describe(array, allowed);
    if (const double distance = round.differences[array].distance; distance > 0 && scale > 0)
      detail += "; " + errorClause(distance / scale);
    verdict = {Verdict::Different, detail, trial.inputs.describe(round.inputs)};
  }

  std::string summary() const {
    std::string text = counted(std::ssize(kept), "run") + ", " + errorClause(largestError);
    if (outOfTime)
      text += "; time ran out before the rest";
    if (discarded > 0)
      text += "; " + counted(discarded, "input") + " discarded, as the original " + firstRejection;
    int64_t leftOut = 0;
    for (const KeptRound &round : kept)
      for (const Difference &difference : round.differences)
        leftOut = std::max(leftOut, difference.leftOut);
    if (leftOut > 0)
      text += "; left out " + counted(leftOut, "element") + " that the original leaves undefined";
    return text;
  }

  const Trial &trial;
  int calls;
  int64_t stepLimit = firstStepLimit;
  std::vector<KeptRound> kept;
  int64_t discarded = 0;
  std::string firstRejection;
  std::string blindSpot;
  double largestError = 0;
  bool outOfTime = false;
  std::optional<Check> verdict;
};

} // namespace

Check judge(const Trial &trial) { return Judge(trial).decide(); }

} // namespace loupe::analysis::check

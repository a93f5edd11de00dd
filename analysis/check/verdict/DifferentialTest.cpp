#include "analysis/check/verdict/DifferentialTest.h"

#include "analysis/check/execute/Sandbox.h"
#include "analysis/check/verdict/Differences.h"
#include "analysis/check/verdict/Rounding.h"
#include "support/Limits.h"
#include "support/text/Numbers.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Format.h>

#include <cmath>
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
/// An edge value is often a huge trip count. Such a run gets this, and so many times what the ordinary ones
/// took.
constexpr int64_t edgeSteps = 1 << 14;
constexpr milliseconds edgeTime = 200ms;
constexpr int edgeFactor = 16;
/// For a changed block that the planned runs did not reach.
constexpr int extraRuns = 48;
/// A value on the brink of a clamp or a comparison tips over in about half of the noisy runs.
constexpr int noisyRuns = 24;

constexpr const char *timeRanOut = "time ran out before the cause was found";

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
  explicit Judge(const DifferentialTest &test) : test(test), settings(test.settings) {
    // A second call shows what a global's first value can hide.
    calls = llvm::any_of(test.outputs, [](const Output &output) { return !output.symbol.empty(); }) ? 2 : 1;
  }

  Check decide() {
    const int planned = test.inputs.ordinaryRuns(), edges = test.inputs.edgeRuns();
    if (settings.onlyRun)
      playRuns(*settings.onlyRun, *settings.onlyRun + 1);
    else
      playRuns(0, planned);
    const bool hasEnough = outOfTime || settings.onlyRun || std::ssize(kept) * 2 >= planned;
    if (!settings.onlyRun) {
      playRuns(planned, planned + edges);
      for (int run = planned + edges;
           edges > 1 && run < planned + edges + extraRuns && !unreachedLines().empty(); ++run)
        playRuns(run, run + 1);
    }
    if (!verdict)
      weighFloats();
    if (verdict)
      return *verdict;

    // A few survivors are likely to be the inputs on which the function does nothing.
    if (kept.empty())
      return {Verdict::Unchecked, "on every input tried, the original " + firstRejection};
    if (!hasEnough)
      return {Verdict::Unchecked, "on most inputs tried, the original " + firstRejection};
    if (blindRuns * 2 > (outOfTime || settings.onlyRun ? 1 : planned))
      return {Verdict::Unchecked, "in the original, all of " + blindSpot};
    return {Verdict::Same, summary()};
  }

private:
  void playRuns(int first, int end) {
    for (int run = first; run < end && !verdict && !outOfTime; ++run) {
      edge = test.inputs.edgeOfRun(run);
      // Without arguments, another attempt would be the same run.
      const int attempts = test.inputs.signature.arguments.empty() ? 1 : edge ? 2 : InputSource::attempts;
      const milliseconds timeBefore = timeLeft();
      bool isBlind = false;
      for (int attempt = 0; attempt < attempts && isFair() && !verdict && !outOfTime; ++attempt)
        if (std::optional<Round> round = play(run, attempt)) {
          keep(*round);
          // A tamer input may define what this one leaves wholly undefined.
          isBlind = !edge && llvm::any_of(round->differences, std::mem_fn(&Difference::isBlind));
          if (!isBlind)
            break;
        }
      if (!verdict)
        *settings.hasOpenDifference = false;
      blindRuns += isBlind;
      // A run that the deadline cuts short would leave no verdict at all.
      longestRun = std::max(longestRun, timeBefore - timeLeft());
      outOfTime |= timeLeft() < 2 * longestRun;
    }
  }

  bool isExact() const { return settings.tolerance == 0; }
  /// A transform said so, or a run showed it.
  bool mayRound() const { return !isExact() && (settings.mayRound || showedRounding); }

  /// Whether the current run's floats can judge these sides. Another order of a sum overflows elsewhere.
  bool isFair() const {
    const auto has = [&](auto matches) {
      return llvm::any_of(test.inputs.signature.arguments,
                          [&](const Parameter &it) { return matches(it.element); });
    };
    if (!has(std::mem_fn(&Element::isFloat)))
      return true;
    if (edge == Edge::Large)
      return !mayRound() || !has([](Element it) { return it.format == Element::F16; });
    if (edge == Edge::NotFinite || edge == Edge::Extreme)
      return !test.inputs.traits.assumesFinite &&
             !(edge == Edge::Extreme ? mayRound() : settings.mayRound && !isExact());
    return true;
  }

  struct KeptRound {
    int run;
    int attempt;
    std::vector<Difference> differences;
    /// By the share of its largest result, as an explicit tolerance means it.
    bool isWeighed;
  };

  milliseconds timeLeft() const {
    return std::max(
        1ms, std::chrono::duration_cast<milliseconds>(test.deadline - std::chrono::steady_clock::now()));
  }

  /// Among NaN inputs, a NaN would pass for the right result.
  Junk junkOf(int run) const {
    return test.inputs.edgeOfRun(run) == Edge::NotFinite
               ? Junk::High
               : static_cast<Junk>(run % static_cast<int>(Junk::Zero));
  }

  Outcome start(EntryPoint entry, const Round &round, Junk junk, int64_t steps, milliseconds time,
                int64_t noiseSeed = 0) {
    Outcome outcome = runConfined(
        {entry, round.inputs, test.outputs, junk, calls, steps, time, timeLeft(), round.run, noiseSeed});
    if (outcome.ending == Ending::Unconfined)
      verdict = {Verdict::Unchecked, std::string("the code can't be confined on this system (seccomp: ") +
                                         strerror(static_cast<int>(outcome.code)) + ")"};
    if (outcome.ending == Ending::Lost && timeLeft() == 1ms) {
      outOfTime = true;
      outcome.cause = "does not end in time";
    }
    return outcome;
  }

  static int64_t elementsIn(const Round &round) {
    return edgeFactor *
           llvm::sum_of(llvm::map_range(round.inputs, [](const Input &it) { return it.values.size(); }));
  }

  /// Null where the input has to be discarded.
  std::optional<Outcome> runOriginal(const Round &round, Junk junk) {
    const bool isLimited = edge && !settings.onlyRun;
    Outcome outcome = start(test.before.entry, round, junk,
                            isLimited ? edgeSteps + edgeFactor * usualSteps + elementsIn(round) : stepLimit,
                            isLimited ? edgeTime + edgeFactor * usualTime : limits::checkTime / 4);
    if (outcome.ending == Ending::Finished && !edge) {
      usualSteps = std::max(usualSteps, std::min(outcome.observations.steps, firstStepLimit));
      usualTime = std::max(usualTime, std::chrono::ceil<milliseconds>(outcome.processorTime));
    }
    if (outcome.ending == Ending::Finished)
      return outcome;
    if (isLimited)
      return std::nullopt;
    if (outcome.ending == Ending::OutOfSteps)
      stepLimit = laterStepLimit;
    outOfTime |= outcome.ending == Ending::OutOfTime;
    reject(describeEnding(outcome, test.before.guards));
    return std::nullopt;
  }

  /// An edge run that the original does not take is nothing to tell of.
  void reject(const std::string &cause) {
    if ((!edge || settings.onlyRun) && discarded++ == 0)
      firstRejection = cause;
  }

  std::optional<Round> play(int run, int attempt) {
    llvm::Expected<std::vector<Input>> inputs = test.inputs.draw(run, attempt);
    if (!inputs) {
      if (const std::string cause = toString(inputs.takeError()); !edge || kept.empty())
        verdict = {Verdict::Unchecked, cause};
      return std::nullopt;
    }
    Round round{run, attempt, std::move(*inputs)};
    std::optional<Outcome> before = runOriginal(round, junkOf(run));
    if (!before)
      return std::nullopt;
    round.before = std::move(*before);
    const milliseconds patience =
        std::max(leastPatience, std::chrono::ceil<milliseconds>(round.before.processorTime * patienceFactor));
    round.after = start(test.after.entry, round, junkOf(run), std::numeric_limits<int64_t>::max(), patience);
    if (verdict)
      return std::nullopt;

    if (round.after.ending != Ending::Finished) {
      *settings.hasOpenDifference = !meetsLimit(round.after);
      if (meetsLimit(round.after) ? !edge
                                  : !restsOnPoison(round) && findUndefined(round, /*thoroughly=*/true))
        blameChangedSide(round);
      return std::nullopt;
    }
    measure(round);
    reached |= round.after.observations.reached;
    const auto differs = [&](bool grossly) {
      return llvm::any_of(round.differences, [&](const Difference &it) {
        return it.isExact || it.distance > (grossly ? settings.tolerance * it.largest : 0);
      });
    };
    *settings.hasOpenDifference = differs(false);
    // Junk among the results could pass for the largest result, and so widen the tolerance.
    if (differs(true) || (differs(false) && test.before.guards.holdsJunk)) {
      if (!findUndefined(round, differs(true)))
        return std::nullopt;
      if (anyUndefined(round))
        measure(round);
    }
    if (differs(true) && restsOnPoison(round))
      return std::nullopt;
    return round;
  }

  /// Poison may have steered the original in a way that no junk shows, as in `x + 1 > x`.
  bool restsOnPoison(const Round &round) {
    if (round.before.observations.usedPoison)
      reject("uses a poison value");
    return round.before.observations.usedPoison != 0;
  }

  Comparison comparisonOf(const Round &round) const {
    return {test.outputs, round.before, round.after, round.undefined};
  }

  void measure(Round &round) const {
    round.differences = comparisonOf(round).measure(settings.tolerance == 0);
  }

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
          verdict = {Verdict::Unchecked, timeRanOut};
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
    const std::string cause = "the changed function " + describeEnding(round.after, test.after.guards);
    if (meetsLimit(round.after))
      verdict = {Verdict::Unchecked, cause};
    else
      verdict = {Verdict::Different, cause + ", where the original returns",
                 test.inputs.describe(round.inputs), round.run};
  }

  void keep(const Round &round) {
    const bool isWeighed = settings.isExplicit && !edge;
    for (auto [array, difference] : llvm::enumerate(round.differences)) {
      const bool isText = array + printedElements.size() == round.differences.size();
      if (difference.isExact && (isExact() || isWeighed || isText ||
                                 round.before.arrays[array].shape != round.after.arrays[array].shape))
        return reportDifference(round, array, difference.largest);
      if (difference.isBlind && !edge)
        blindSpot =
            comparisonOf(round).nameOf(array) +
            (round.before.observations.usedPoison ? " is poison" : " depends on uninitialized memory");
      showedRounding |= isWeighed && difference.distance > 0;
    }
    if (!isExact() && !isWeighed)
      judgeRounding(round);
    kept.push_back({round.run, round.attempt, round.differences, isWeighed});
  }

  void judgeRounding(const Round &round) {
    const Traits &traits = test.inputs.traits;
    const bool signedZeros = !settings.isExplicit && !traits.assumesFinite && !traits.mixesZeros;
    Survey found = survey(comparisonOf(round), round.before, round.after, settings.tolerance, signedZeros);
    showedRounding |= found.showsRounding;
    std::vector<Mismatch> &mismatches = found.mismatches;
    const auto isSmall = [&](const Mismatch &it) {
      return it.distance <= settings.tolerance * round.differences[it.array].largest;
    };
    std::erase_if(mismatches, [&](const Mismatch &it) {
      return (it.distance == 0 && mayRound()) || (settings.isExplicit && isSmall(it));
    });
    if (edge && mayRound() &&
        (edge == Edge::NotFinite || found.overflows || (settings.mayRound && hasOverflow(mismatches))))
      excusedSpreading |=
          std::erase_if(mismatches, [&](const Mismatch &it) { return maySpread(round, it); }) > 0 &&
          !settings.mayRound;

    // Only a transform's own word lets rounding tip an integer, or lets the changed side be the less exact by
    // far.
    const auto isFloat = [&](const Mismatch &it) { return round.before.arrays[it.array].element.isFloat(); };
    const std::array<std::function<bool(const Mismatch &)>, 2> mayExcuse = {
        [&](const Mismatch &it) {
          return settings.mayRound ||
                 (isFloat(it) && it.distance > 0 && (showedRounding || isSmall(it) || it.isNear));
        },
        [&](const Mismatch &it) {
          return settings.mayRound || it.isNear || (isFloat(it) && showedRounding && (isSmall(it) || edge));
        }};
    size_t atFirst = 0;
    for (int seed = 1;
         seed <= noisyRuns && !verdict && !mismatches.empty() && llvm::all_of(mismatches, mayExcuse[0]);
         ++seed) {
      // Our own transforms' side is the quicker to run.
      for (const bool changed : {settings.mayRound, !settings.mayRound})
        if (llvm::any_of(mismatches, mayExcuse[changed]))
          runPerturbed(round, changed, seed, mismatches, mayExcuse[changed]);
      // What rounding explains falls by half or more each time.
      atFirst = seed == 1 ? mismatches.size() : atFirst;
      if (seed >= 3 && mismatches.size() >= 24 && mismatches.size() * 2 > atFirst)
        break;
    }
    if (!mismatches.empty() && !verdict && !restsOnPoison(round))
      reportDifference(round, mismatches.front().array, round.differences[mismatches.front().array].largest,
                       mismatches.front().index);
  }

  static bool hasOverflow(llvm::ArrayRef<Mismatch> mismatches) {
    return llvm::any_of(mismatches, [](const Mismatch &it) { return std::isinf(it.distance); });
  }

  /// Unless its transform says so, a side that rounds differently may not drop a NaN, or spoil a finite
  /// result of moderate inputs.
  bool maySpread(const Round &round, const Mismatch &mismatch) const {
    const Array &before = round.before.arrays[mismatch.array];
    const double value = before.element.isFloat() ? before.floatAt(mismatch.index) : 0;
    return settings.mayRound ||
           (std::isnan(value) && std::isinf(round.after.arrays[mismatch.array].floatAt(mismatch.index))) ||
           (edge == Edge::NotFinite || edge == Edge::Large ? !std::isnan(value) : std::isinf(value));
  }

  void runPerturbed(const Round &round, bool changed, int seed, std::vector<Mismatch> &mismatches,
                    llvm::function_ref<bool(const Mismatch &)> mayExcuse) {
    const Outcome &plain = changed ? round.after : round.before;
    const EntryPoint entry = (changed ? test.after : test.before).noisyEntry();
    if (!entry)
      return;
    // Noise may keep a loop from ever meeting its end.
    const Outcome noisy = start(entry, round, junkOf(round.run),
                                edgeSteps + edgeFactor * std::min(plain.observations.steps, firstStepLimit),
                                edgeTime + edgeFactor * std::chrono::ceil<milliseconds>(plain.processorTime),
                                static_cast<int64_t>(Random(seed).bits()));
    if (noisy.ending == Ending::Finished)
      dropRoundingErrors(mismatches, plain, noisy, mayExcuse);
    else if (outOfTime && !verdict)
      verdict = {Verdict::Unchecked, timeRanOut};
  }

  /// A result of few elements may cancel to nearly nothing by chance, so a run's largest result counts as no
  /// smaller than that of the median run.
  double medianLargest(size_t array) const {
    std::vector<double> largest;
    largest.reserve(kept.size());
    for (const KeptRound &round : kept)
      if (!test.inputs.edgeOfRun(round.run))
        largest.push_back(round.differences[array].largest);
    llvm::sort(largest);
    return largest.empty() ? 0 : largest[(largest.size() - 1) / 2];
  }

  void weighFloats() {
    edge.reset();
    for (const KeptRound &round : kept)
      for (auto [array, difference] : llvm::enumerate(round.differences)) {
        if (difference.distance == 0 || test.inputs.edgeOfRun(round.run))
          continue;
        const double scale = std::max(difference.largest, medianLargest(array));
        largestError = std::max(largestError, difference.distance / scale);
        if (!round.isWeighed || difference.distance <= settings.tolerance * scale)
          continue;
        // Played again, as keeping every run's arrays would take too much memory.
        if (const std::optional<Round> again = play(round.run, round.attempt))
          return reportDifference(*again, array, scale);
        verdict = {Verdict::Different, errorClause(difference.distance / scale)};
        return;
      }
  }

  std::string errorClause(double error) const {
    return "largest error " + shortNumber(error) +
           (settings.tolerance > 0 && error > 0 ? " (tolerance " + shortNumber(settings.tolerance) + ")"
                                                : "");
  }

  void reportDifference(const Round &round, size_t array, double scale,
                        std::optional<int64_t> index = std::nullopt) {
    const std::optional<double> allowed =
        isExact() ? std::nullopt : std::optional(settings.tolerance * scale);
    std::string detail =
        index ? comparisonOf(round).describeAt(array, *index) : comparisonOf(round).describe(array, allowed);
    if (const double distance = round.differences[array].distance;
        distance > allowed.value_or(0) && scale > 0)
      detail += "; " + errorClause(distance / scale);
    verdict = {Verdict::Different, detail, test.inputs.describe(round.inputs), round.run};
    if (array < test.inputs.signature.results.size())
      verdict->result = array;
  }

  llvm::SetVector<int> unreachedLines() const {
    llvm::SetVector<int> lines;
    for (const auto &[block, line] : llvm::enumerate(test.after.guards.watchedLines))
      if (!reached[block] && !verdict && !outOfTime)
        lines.insert(line);
    return lines;
  }

  std::string summary() const {
    std::string text = counted(std::ssize(kept), "run") + ", " +
                       (largestError > settings.tolerance
                            ? "largest error " + shortNumber(largestError) + ", which rounding explains"
                            : errorClause(largestError));
    if (const llvm::SetVector<int> lines = unreachedLines(); !lines.empty() && !settings.onlyRun)
      text += "; no run reached the changed block on line " + std::to_string(lines.front()) +
              " of the after side" +
              (lines.size() > 1 ? ", or " + counted(std::ssize(lines) - 1, "other") : "");
    if (excusedSpreading)
      text += "; it rounds differently, so NaNs and infinities were allowed to spread";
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

  const DifferentialTest &test;
  const CheckSettings &settings;
  /// Of the current run.
  std::optional<Edge> edge;
  milliseconds longestRun = 0ms;
  /// The most that an ordinary run of the original took.
  int64_t usualSteps = 0;
  milliseconds usualTime = 0ms;
  std::bitset<mostWatchedBlocks> reached;
  bool showedRounding = false;
  bool excusedSpreading = false;
  int calls;
  int64_t stepLimit = firstStepLimit;
  std::vector<KeptRound> kept;
  int64_t discarded = 0;
  std::string firstRejection;
  /// Ordinary runs in which the original left a whole output undefined, and the last such output.
  int blindRuns = 0;
  std::string blindSpot;
  double largestError = 0;
  bool outOfTime = false;
  std::optional<Check> verdict;
};

} // namespace

Check judge(const DifferentialTest &test) { return Judge(test).decide(); }

} // namespace loupe::analysis::check

#include "analysis/check/verdict/DifferentialTest.h"

#include "analysis/check/execute/Sandbox.h"
#include "analysis/check/verdict/Contracts.h"
#include "analysis/check/verdict/Mismatches.h"
#include "support/Limits.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SmallVectorExtras.h>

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
/// A value on the brink of a clamp or a comparison tips over in about half of the noisy runs.
constexpr int noisyRuns = 24;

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

class Tester : DifferentialTest {
public:
  explicit Tester(const DifferentialTest &test)
      : DifferentialTest(test), plan(inputs.plan()),
        // A second call shows what a global's first value can hide.
        calls(llvm::any_of(outputs, [](const Output &output) { return !output.symbol.empty(); }) ? 2 : 1) {}

  Check run() {
    milliseconds longest = 0ms;
    for (const auto &[number, planned] : llvm::enumerate(plan)) {
      const bool isWanted = settings.onlyRun ? std::cmp_equal(number, *settings.onlyRun)
                                             : !planned.seeksCoverage || hasUnreachedBlocks();
      if (isDecided || ruleOf(planned) == Rule::Skip || (!isWanted && planned.seeksCoverage))
        continue;
      // A run that the deadline cuts short would leave no verdict at all.
      const milliseconds left = timeLeft();
      if (!isWanted || isOutOfTime || left < 2 * longest) {
        check.add(
            {Caveat::Kind::SkippedRuns, 1, settings.onlyRun ? "only one was asked for" : "time ran out"});
        continue;
      }
      makeRun(planned, static_cast<int>(number));
      longest = std::max(longest, left - timeLeft());
    }
    if (!isDecided)
      conclude();
    return check;
  }

private:
  enum class Attempt { Compared, Discarded, Blind };

  Rule ruleOf(const PlannedRun &planned) const {
    const Rule rule = ruleFor(settings.contract, planned.inputClass);
    const bool isExcluded = inputs.traits.assumesFinite && planned.inputClass != InputClass::Finite;
    return isExcluded || (rule == Rule::CompareUnlessReordered && roundsDifferently) ? Rule::Skip : rule;
  }

  bool hasUnreachedBlocks() const { return reached.count() < after.watchedBlocks.size(); }

  milliseconds timeLeft() const {
    return std::max(1ms,
                    std::chrono::duration_cast<milliseconds>(deadline - std::chrono::steady_clock::now()));
  }

  void decide(Verdict verdict, std::string cause) {
    if (!std::exchange(isDecided, true))
      check = {.verdict = verdict, .cause = std::move(cause), .runs = check.runs};
  }

  void conclude() {
    const Caveat *discarded = check.find(Caveat::Kind::DiscardedInputs);
    const std::string rejection = discarded ? "the original " + discarded->subject : "";
    if (check.runs == 0)
      return decide(Verdict::Unchecked, discarded ? "on every input tried, " + rejection
                                        : settings.onlyRun
                                            ? "this check makes no run " + std::to_string(*settings.onlyRun)
                                            : "time ran out before the first run");
    // A few survivors are likely to be the inputs on which the function does nothing.
    if (tally[Attempt::Discarded] > tally[Attempt::Compared] + tally[Attempt::Blind] && discarded)
      return decide(Verdict::Unchecked, "on most inputs tried, " + rejection);
    if (tally[Attempt::Blind] > tally[Attempt::Compared])
      return decide(Verdict::Unchecked, "in the original, all of " + blindSpot);
    for (const auto &[block, caveat] : llvm::enumerate(after.watchedBlocks))
      if (!reached[block])
        check.add(caveat);
    if (mostUndefined > 0)
      check.add({Caveat::Kind::UndefinedElements, mostUndefined});
    check.changedBlocks = static_cast<int>(after.watchedBlocks.size());
    check.reachedBlocks = static_cast<int>(reached.count());
  }

  void makeRun(const PlannedRun &planned, int number) {
    // Without arguments, another attempt would be the same run.
    const int attempts = inputs.signature.arguments.empty()         ? 1
                         : planned.isOrdinary()                     ? InputSource::attempts
                         : planned.inputClass == InputClass::Finite ? 2
                                                                    : 3;
    Attempt result = Attempt::Discarded;
    // A tamer input may be valid, or may define what this one leaves wholly undefined.
    for (int attempt = 0; attempt < attempts && result != Attempt::Compared && !isDecided && !isOutOfTime;
         ++attempt) {
      llvm::Expected<std::vector<Input>> drawn = inputs.draw(planned, number, attempt);
      if (!drawn) {
        if (std::string cause = toString(drawn.takeError()); planned.isOrdinary())
          decide(Verdict::Unchecked, cause);
        continue;
      }
      // Among NaN inputs, a NaN would pass for the right result.
      const Junk junk = planned.inputClass == InputClass::Finite
                            ? static_cast<Junk>(number % static_cast<int>(Junk::Zero))
                            : Junk::High;
      Round round{planned, number, std::move(*drawn), junk};
      if (const Attempt next = compare(round); next != Attempt::Discarded)
        result = next;
      if (*settings.hasOpenDifference && isOutOfTime)
        decide(Verdict::Unchecked, "time ran out before the cause was found");
      if (!isDecided)
        *settings.hasOpenDifference = false;
    }
    check.runs += result != Attempt::Discarded;
    tally[result] += planned.isOrdinary();
  }

  Attempt compare(Round &round) {
    round.before = runOriginal(round, round.junk);
    if (round.before.ending != Ending::Finished)
      return Attempt::Discarded;
    round.after = runChanged(round, round.junk);
    if (round.after.ending != Ending::Finished)
      return explainEnding(round);
    reached |= round.after.observations.reached;
    findMismatches(round);
    *settings.hasOpenDifference = !round.mismatches.empty();
    dropWhatRoundingExplains(round);
    const Attempt result = round.mismatches.empty() ? Attempt::Compared : dropUndefined(round);
    if (result == Attempt::Discarded)
      return result;
    if (ruleOf(round.plan) == Rule::Relax)
      dropSpreadNaNs(round);
    if (round.mismatches.empty()) {
      measureError(round);
      searchForRaces(round);
    } else if (restsOnPoison(round)) {
      return Attempt::Discarded;
    } else if (!isOutOfTime) {
      reportMismatch(round);
    }
    return result;
  }

  // Running

  Outcome start(EntryPoint entry, const Round &round, Junk junk, int64_t steps, milliseconds time,
                int64_t noiseSeed = 0) {
    Outcome outcome = entry ? runConfined({entry, round.inputs, outputs, junk, calls, steps, time, timeLeft(),
                                           round.number, noiseSeed})
                            : Outcome();
    if (outcome.ending == Ending::Unconfined)
      decide(Verdict::Unchecked, std::string("the code can't be confined on this system (seccomp: ") +
                                     strerror(static_cast<int>(outcome.code)) + ")");
    if (outcome.ending == Ending::Lost && timeLeft() == 1ms) {
      isOutOfTime = true;
      outcome.cause = "does not end in time";
    }
    return outcome;
  }

  void discard(const Round &round, const std::string &cause) {
    // An edge value is often invalid, and that is nothing to tell of.
    if (round.plan.isOrdinary() || settings.onlyRun)
      check.add({Caveat::Kind::DiscardedInputs, 1, cause});
  }

  Outcome runOriginal(const Round &round, Junk junk) {
    const bool isLimited = !round.plan.isOrdinary() && !settings.onlyRun;
    const int64_t elements =
        llvm::sum_of(llvm::map_range(round.inputs, [](const Input &it) { return it.values.size(); }));
    Outcome outcome = start(before.entry(Variant::Plain), round, junk,
                            isLimited ? edgeSteps + edgeFactor * (usualSteps + elements) : stepLimit,
                            isLimited ? edgeTime + edgeFactor * usualTime : limits::checkTime / 4);
    if (outcome.ending != Ending::Finished)
      discard(round, describeEnding(outcome, before.guards));
    if (isLimited)
      return outcome;
    if (outcome.ending == Ending::Finished) {
      usualSteps = std::max(usualSteps, std::min(outcome.observations.steps, firstStepLimit));
      usualTime = std::max(usualTime, std::chrono::ceil<milliseconds>(outcome.processorTime));
    }
    stepLimit = outcome.ending == Ending::OutOfSteps ? laterStepLimit : stepLimit;
    isOutOfTime |= outcome.ending == Ending::OutOfTime;
    return outcome;
  }

  Outcome runChanged(const Round &round, Junk junk) {
    return start(after.entry(Variant::Plain), round, junk, std::numeric_limits<int64_t>::max(),
                 std::max(leastPatience,
                          std::chrono::ceil<milliseconds>(round.before.processorTime * patienceFactor)));
  }

  // Explaining a difference

  /// The changed side did not return, where the original did.
  Attempt explainEnding(Round &round) {
    const std::string cause = "the changed function " + describeEnding(round.after, after.guards);
    *settings.hasOpenDifference = !meetsLimit(round.after);
    if (meetsLimit(round.after) && round.plan.isOrdinary())
      decide(Verdict::Unchecked, cause);
    else if (meetsLimit(round.after))
      check.add({Caveat::Kind::SkippedRuns, 1, cause});
    else if (!restsOnPoison(round) && dropUndefined(round) != Attempt::Discarded)
      reportDifference(round, cause + ", where the original returns");
    return Attempt::Discarded;
  }

  /// Printed floats have been widened, whatever type they had.
  static Element elementOf(const Round &round, size_t array) {
    return array + 1 == round.before.arrays.size() ? Element{Element::F32, 32}
                                                   : round.before.arrays[array].element;
  }

  double toleranceOf(Element element) const {
    return settings.tolerance.value_or(toleranceFor(settings.contract, element, inputs.traits));
  }

  /// What a tolerance is a share of. A result of few elements may cancel to nearly nothing by chance, so a
  /// run's largest counts as no smaller than that of the median ordinary run.
  double scaleOf(const Round &round, size_t array) {
    if (medianLargest.empty()) {
      std::vector<std::vector<double>> largest(round.before.arrays.size());
      for (int number = 0; number < std::ssize(plan) && plan[number].isOrdinary(); ++number)
        if (auto drawn = llvm::expectedToOptional(inputs.draw(plan[number], number, 0))) {
          const Outcome outcome =
              start(before.entry(Variant::Plain), {plan[number], number, std::move(*drawn)}, Junk::Zero,
                    stepLimit, limits::checkTime / 4);
          for (auto [all, each] : llvm::zip(largest, outcome.arrays))
            all.push_back(largestIn(each));
        }
      for (std::vector<double> &all : largest) {
        llvm::sort(all);
        medianLargest.push_back(all.empty() ? 0 : all[(all.size() - 1) / 2]);
      }
    }
    return std::max(largestIn(round.before.arrays[array]), medianLargest[array]);
  }

  /// Leaves out what is within the tolerance.
  void findMismatches(Round &round) {
    const bool isExact = settings.contract == FloatContract::Exact;
    const size_t printed = round.before.arrays.size() - printedElements.size();
    std::map<size_t, double> scales;
    forEachMismatch(round.before, round.after, [&](const Mismatch &it) {
      const Array &array = round.before.arrays[it.array];
      if (settings.probed[0] && it.array < printed)
        return;
      if (!isExact && array.element.isFloat() && std::isfinite(it.distance)) {
        const auto [scale, isNew] = scales.try_emplace(it.array);
        if (isNew)
          scale->second = settings.tolerance ? scaleOf(round, it.array) : largestIn(array);
        const Element element = elementOf(round, it.array);
        const double size = settings.tolerance ? scale->second : std::abs(array.floatAt(it.index));
        roundsDifferently |= it.distance > 0 && it.distance <= std::sqrt(epsilonOf(element)) * scale->second;
        if (it.distance > 0 && it.distance <= toleranceOf(element) * size)
          return;
      }
      round.mismatches.push_back(it);
    });
    // The sign of a zero depends on the order of a sum, and some ops and flags leave it open.
    if (!isExact &&
        (roundsDifferently || settings.tolerance || inputs.traits.assumesFinite || inputs.traits.mixesZeros))
      std::erase_if(round.mismatches, [](const Mismatch &it) { return it.distance == 0; });
  }

  /// Only an approximation may be less exact than the original's own terms make it.
  void dropWhatRoundingExplains(Round &round) {
    if (!roundsDifferently || (settings.tolerance && round.plan.isOrdinary()))
      return;
    std::vector<Mismatch> &mismatches = round.mismatches;
    if (ruleOf(round.plan) == Rule::Relax &&
        llvm::any_of(mismatches, [](const Mismatch &it) { return std::isinf(it.distance); }))
      return;
    size_t atFirst = 0;
    for (int seed = 1; seed <= noisyRuns && !isOutOfTime; ++seed) {
      for (const auto &[side, plain] : {std::pair(&after, &round.after), {&before, &round.before}}) {
        if (mismatches.empty() || (side == &after && settings.contract != FloatContract::Approximates))
          continue;
        // Noise may keep a loop from ever meeting its end.
        const Outcome noisy =
            start(side->entry(Variant::WithNoise), round, round.junk,
                  edgeSteps + edgeFactor * std::min(plain->observations.steps, firstStepLimit),
                  edgeTime + edgeFactor * std::chrono::ceil<milliseconds>(plain->processorTime),
                  static_cast<int64_t>(Random(seed).bits()));
        if (noisy.ending == Ending::Finished)
          dropRoundingErrors(mismatches, *plain, noisy);
      }
      // What rounding explains falls by half or more each time.
      atFirst = seed == 1 ? mismatches.size() : atFirst;
      if (seed >= 3 && mismatches.size() >= noisyRuns && mismatches.size() * 2 > atFirst)
        break;
    }
  }

  /// Runs the original again with other junk. The elements that change with it are undefined.
  Attempt dropUndefined(Round &round) {
    auto undefined =
        llvm::map_to_vector(round.before.arrays, [](const Array &it) { return llvm::BitVector(it.size()); });
    for (const Junk junk : {Junk::Low, Junk::High, Junk::NotANumber, Junk::Zero}) {
      const Outcome again = junk == round.junk ? round.before : runOriginal(round, junk);
      bool isValid = again.ending == Ending::Finished;
      if (isValid)
        forEachMismatch(round.before, again, [&](const Mismatch &it) {
          if (it.index >= 0)
            undefined[it.array].set(it.index);
          else if (std::exchange(isValid, false))
            discard(round, "gives a shape or a printed text that depends on uninitialized memory");
        });
      if (!isValid)
        return Attempt::Discarded;
    }
    std::vector<int64_t> dropped(undefined.size());
    std::erase_if(round.mismatches, [&](const Mismatch &it) {
      return it.index >= 0 && undefined[it.array].test(it.index) && ++dropped[it.array] > 0;
    });
    Attempt result = Attempt::Compared;
    for (const auto &[array, count] : llvm::enumerate(dropped)) {
      mostUndefined = std::max(mostUndefined, count);
      if (count > 0 && undefined[array].all() && round.plan.isOrdinary()) {
        result = Attempt::Blind;
        blindSpot =
            nameOfArray(outputs, round.before, array) +
            (round.before.observations.usedPoison ? " is poison" : " depends on uninitialized memory");
      }
    }
    // Junk is no error, so it is taken out of what `measureError` sees.
    for (auto [marks, was, is] : llvm::zip(undefined, round.before.arrays, round.after.arrays))
      for (const int64_t width = was.element.bytes(); const unsigned index : marks.set_bits())
        for (Array *side : {&was, &is})
          if (was.shape == is.shape)
            std::memset(&side->bytes[index * width], 0, width);
    return result;
  }

  void dropSpreadNaNs(Round &round) {
    bool hasSpread = false;
    std::erase_if(round.mismatches, [&](const Mismatch &it) {
      const Array &array = round.before.arrays[it.array];
      const bool isDropped =
          it.index < 0 ||
          (array.element.isFloat() && std::isnan(array.floatAt(it.index)) && !inputs.traits.spreadsNaNs);
      hasSpread |= !isDropped;
      return !isDropped;
    });
    if (hasSpread)
      check.add({Caveat::Kind::SpreadNaNs});
  }

  /// Poison may have steered the original in a way that no junk shows, as in `x + 1 > x`.
  bool restsOnPoison(const Round &round) {
    if (!round.before.observations.usedPoison)
      return false;
    check.add({Caveat::Kind::PoisonedRuns});
    discard(round, "uses a poison value");
    return true;
  }

  void measureError(const Round &round) {
    std::map<size_t, double> distances;
    if (round.plan.isOrdinary())
      forEachMismatch(round.before, round.after, [&](const Mismatch &it) {
        distances[it.array] = std::max(distances[it.array], std::isfinite(it.distance) ? it.distance : 0);
      });
    for (const auto &[index, distance] : distances)
      if (const Array &array = round.before.arrays[index];
          const double largest = std::max(largestIn(array), medianLargest.empty() ? 0 : medianLargest[index]))
        if (distance / largest > check.largestError) {
          check.largestError = distance / largest;
          check.tolerance = toleranceOf(elementOf(round, index));
        }
  }

  void searchForRaces(const Round &round) {
    if (after.parallelLoops.empty() || check.find(Caveat::Kind::PartialRaceSearch))
      return;
    const auto search = [&](CompiledSide &side) {
      return start(side.entry(Variant::WithRaceSearch), round, round.junk,
                   std::numeric_limits<int64_t>::max(), limits::checkTime / 4);
    };
    const Outcome changed = search(after);
    if (changed.ending != Ending::Race && changed.ending != Ending::Finished)
      check.add({Caveat::Kind::PartialRaceSearch});
    else if (changed.ending == Ending::Race &&
             std::cmp_less(static_cast<uint64_t>(changed.code), after.parallelLoops.size()) &&
             (before.parallelLoops.empty() || search(before).ending != Ending::Race))
      reportDifference(
          round, after.parallelLoops[changed.code] +
                     " of the changed function has a race: one trip writes what another reads or writes");
  }

  // Reporting a difference

  void reportMismatch(const Round &round) {
    const Mismatch &first = round.mismatches.front();
    const Array &value = round.after.arrays[first.array];
    const Outcome again = runChanged(round, round.junk == Junk::Low ? Junk::High : Junk::Low);
    const bool isUndefined = first.index >= 0 && again.ending == Ending::Finished &&
                             again.arrays[first.array].shape == value.shape &&
                             !identicalAt(value, again.arrays[first.array], first.index);
    reportDifference(round, describe(first, outputs, round.before, round.after, isUndefined));
    if (!isUndefined)
      measureError(round);
  }

  void reportDifference(const Round &round, const std::string &cause) {
    if (isDecided)
      return;
    decide(Verdict::Different, cause);
    check.input = inputs.describe(round.inputs);
    check.run = round.number;
    for (const Input &input : settings.savesInputs ? llvm::ArrayRef(round.inputs) : llvm::ArrayRef<Input>())
      check.savedInputs.push_back({input.values.asNumpy()});
  }

  const std::vector<PlannedRun> plan;
  const int calls;
  Check check{Verdict::Same, ""};
  bool isDecided = false;
  bool isOutOfTime = false;
  /// A transform said so, or a run showed it. Until then, rounding explains nothing.
  bool roundsDifferently = settings.isKnownToRound && settings.contract != FloatContract::Exact;
  /// How the ordinary runs ended.
  std::map<Attempt, int> tally;
  /// The most that an ordinary run of the original took.
  int64_t usualSteps = 0;
  milliseconds usualTime = 0ms;
  int64_t stepLimit = firstStepLimit;
  std::bitset<mostWatchedBlocks> reached;
  std::vector<double> medianLargest;
  int64_t mostUndefined = 0;
  /// The last output that the original left wholly undefined.
  std::string blindSpot;
};

} // namespace

Check runDifferentialTest(const DifferentialTest &test) { return Tester(test).run(); }

} // namespace loupe::analysis::check

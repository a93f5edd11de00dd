#include "analysis/check/verdict/DifferentialTest.h"

#include "analysis/check/verdict/Contracts.h"
#include "analysis/check/verdict/Rounding.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <csignal>

using std::chrono::milliseconds;

namespace loupe::analysis::check {
namespace {

/// Such an end says more of the check than of the function.
bool meetsLimit(const Outcome &outcome) {
  return llvm::is_contained({Ending::Lost, Ending::OutOfMemory, Ending::TooMuchOutput, Ending::Unconfined},
                            outcome.ending) ||
         (outcome.ending == Ending::Signal && outcome.code == SIGSYS);
}

class Tester : DifferentialTest {
public:
  explicit Tester(const DifferentialTest &test) : DifferentialTest(test) {}

  Check run() {
    milliseconds longest{};
    for (const auto &[number, planned] : llvm::enumerate(plan)) {
      const bool isWanted = settings.onlyRun
                                ? std::cmp_equal(number, *settings.onlyRun)
                                : !planned.seeksCoverage || reached.count() < after.watchedBlocks.size();
      if (isDecided || ruleOf(planned) == Rule::Skip || (!isWanted && planned.seeksCoverage))
        continue;
      // A run that the deadline cuts short would leave no verdict at all.
      const milliseconds left = runner.timeLeft();
      if (!isWanted || runner.isOutOfTime || left < 2 * longest) {
        check.add(
            {Caveat::Kind::SkippedRuns, 1, settings.onlyRun ? "only one was asked for" : "time ran out"});
        continue;
      }
      makeRun(planned, static_cast<int>(number));
      longest = std::max(longest, left - runner.timeLeft());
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
    return isExcluded || (rule == Rule::CompareUnlessReordered && rounding.roundsDifferently) ? Rule::Skip
                                                                                              : rule;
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
    for (int attempt = 0;
         attempt < attempts && result != Attempt::Compared && !isDecided && !runner.isOutOfTime; ++attempt) {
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
      if (*settings.hasOpenDifference && runner.isOutOfTime)
        decide(Verdict::Unchecked, "time ran out before the cause was found");
      if (!isDecided)
        *settings.hasOpenDifference = false;
    }
    check.runs += result != Attempt::Discarded;
    tally[result] += planned.isOrdinary();
  }

  Attempt compare(Round &round) {
    round.before = runOriginal(round, round.junk);
    if (round.before.ending == Ending::Unconfined)
      decide(Verdict::Unchecked, "the code " + describeEnding(round.before, before.guards));
    if (round.before.ending != Ending::Finished)
      return Attempt::Discarded;
    round.after = runner.runChanged(round, round.junk);
    if (round.after.ending != Ending::Finished)
      return explainEnding(round);
    reached |= round.after.observations.reached;
    rounding.findMismatches(round);
    *settings.hasOpenDifference = !round.mismatches.empty();
    rounding.dropRoundingErrors(round);
    const Attempt result = round.mismatches.empty() ? Attempt::Compared : dropUndefined(round);
    if (result == Attempt::Discarded)
      return result;
    if (ruleOf(round.plan) == Rule::Relax)
      dropSpreadNaNs(round);
    if (round.mismatches.empty()) {
      rounding.measureError(round, check);
      searchForRaces(round);
    } else if (restsOnPoison(round)) {
      return Attempt::Discarded;
    } else if (!runner.isOutOfTime) {
      reportMismatch(round);
    }
    return result;
  }

  void discard(const Round &round, const std::string &cause) {
    // An edge value is often invalid, and that is nothing to tell of.
    if (round.plan.isOrdinary() || settings.onlyRun)
      check.add({Caveat::Kind::DiscardedInputs, 1, cause});
  }

  Outcome runOriginal(const Round &round, Junk junk) {
    Outcome outcome = runner.runOriginal(round, junk);
    if (outcome.ending != Ending::Finished)
      discard(round, describeEnding(outcome, before.guards));
    return outcome;
  }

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
      if (was.shape == is.shape)
        for (const unsigned index : marks.set_bits()) {
          was.setBits(index, 0);
          is.setBits(index, 0);
        }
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

  void searchForRaces(const Round &round) {
    if (after.parallelLoops.empty() || check.find(Caveat::Kind::PartialRaceSearch))
      return;
    const Outcome changed = runner.searchForRaces(after, round);
    if (changed.ending != Ending::Race && changed.ending != Ending::Finished)
      check.add({Caveat::Kind::PartialRaceSearch});
    else if (changed.ending == Ending::Race &&
             std::cmp_less(static_cast<uint64_t>(changed.code), after.parallelLoops.size()) &&
             (before.parallelLoops.empty() || runner.searchForRaces(before, round).ending != Ending::Race))
      reportDifference(
          round, after.parallelLoops[changed.code] +
                     " of the changed function has a race: one trip writes what another reads or writes");
  }

  void reportMismatch(const Round &round) {
    const Mismatch &first = round.mismatches.front();
    const Array &value = round.after.arrays[first.array];
    const Outcome again = runner.runChanged(round, round.junk == Junk::Low ? Junk::High : Junk::Low);
    const bool isUndefined = first.index >= 0 && again.ending == Ending::Finished &&
                             again.arrays[first.array].shape == value.shape &&
                             !identicalAt(value, again.arrays[first.array], first.index);
    reportDifference(round, describe(first, outputs, round.before, round.after, isUndefined));
    if (!isUndefined)
      rounding.measureError(round, check);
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

  Runner runner{*this};
  Rounding rounding{*this, runner};
  Check check{Verdict::Same, ""};
  bool isDecided = false;
  /// How the ordinary runs ended.
  std::map<Attempt, int> tally;
  std::bitset<mostWatchedBlocks> reached;
  int64_t mostUndefined = 0;
  /// The last output that the original left wholly undefined.
  std::string blindSpot;
};

} // namespace

Check runDifferentialTest(const DifferentialTest &test) { return Tester(test).run(); }

} // namespace loupe::analysis::check

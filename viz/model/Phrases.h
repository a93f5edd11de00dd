// The phrases that the view is made of.
#pragma once

#include "report/Report.h"
#include "support/text/Numbers.h"
#include "viz/model/Verdict.h"

namespace loupe::view {

/// This sentence accompanies every display of cycles.
inline constexpr std::string_view estimateCaveat =
    "Cycles are estimates from LLVM's scheduling model and a model of the caches.";

/// What this front end calls the options that it does not take as flags.
inline std::map<std::string, std::string> optionNames;
/// Replaces those flags in a message.
std::string withOptionNames(std::string message);

std::string capitalized(std::string text);
/// "a, b and c", or "a, b, c, d and 9 more".
std::string listed(std::vector<std::string> items);
/// "2 faster, 1 slower", without the counts that are 0.
std::string tally(std::initializer_list<std::pair<int64_t, const char *>> counts);

/// `@f`, or `@a::@g` where the name alone would not tell.
std::string nameOf(const std::string &name, const FunctionId &id);

/// Returns the names of the before side, of each available baseline, and of the after side. A profile has
/// only a before side, which `sideOf` also returns for the after side.
std::vector<std::string> sidesOf(const FunctionReport &function);
/// Returns the sides whose totals are shown. A model's baseline is left out: it differs from the after side
/// in a few layers only, so its total would mostly measure Loupe's own code.
std::vector<std::string> totalledSidesOf(const FunctionReport &function);
const SideReport &sideOf(const FunctionReport &function, std::string_view side);
/// The side's name, but "as written" for the before side of a function that has a baseline.
std::string sideLabel(const FunctionReport &function, std::string_view side);
bool hasBaseline(const FunctionReport &function);

int64_t opCount(const SideReport &side);
int64_t opCount(const SideReport &side, const std::string &op);
Cell numberCell(int64_t number);

/// Treats a decrease as good.
Tone toneOfChange(int64_t before, int64_t after);

/// "12%", "0.4%" or "<0.1%".
std::string percentOf(int64_t part, int64_t whole);
/// "2.9 G", "41 M" or "12,345".
std::string roughly(int64_t number);

/// "0.00105", "3.92", "18" or "1,394".
std::string threeDigits(double number);
/// "3.92" for a clock in MHz, or empty without one.
std::string millisecondsOf(int64_t cycles, std::optional<double> clock);

/// Whether the removed transposes were only in a baseline.
bool avoidsTransposes(const FunctionReport &function);
/// "3 transposes removed", "3 transposes avoided", or empty.
std::string transposeChange(const FunctionReport &function);

inline constexpr const char *assumedWords = " at assumed sizes";
/// Returns `assumedWords` if any side's cycles depend on assumed sizes, or else an empty string.
std::string assumedMark(const FunctionReport &function);
/// "peak memory rises from 1.2 MB to 39 MB", or empty unless it rises by a tenth and a kilobyte.
std::string peakRise(const FunctionReport &function);
/// Sentences on what the change costs besides cycles, or under another lowering.
std::vector<std::string> warningsOf(const FunctionReport &function);
/// Qualifies the name in a model, because a metric covers only the rewritten layers.
std::string metricName(const FunctionReport &function, const Metric &metric);

/// "1.9× fewer cycles", against the before side. If the function has a baseline too, it ends "than as
/// written", or "than stock" for that `base`. It is empty without costs.
std::string costChange(const FunctionReport &function, const std::string &base = beforeSide);

/// "183× fewer cycles in pool1 (max pool 3×3, 64)", for a model whose changed layers have estimates; or
/// empty.
std::string ownChange(const FunctionReport &function);

/// The one change in cycles that says the most: that of the only layer that changed, or else of the function.
std::string mainChange(const FunctionReport &function);

/// "2× fewer cycles on spacemit-x60". It says one thing, with its qualifiers.
Toned headline(const FunctionReport &function, std::string_view cpu);
/// What comes next: "3 transposes avoided", "16× fewer cycles than stock".
std::vector<std::string> furtherResults(const FunctionReport &function, std::string_view cpu);

/// "conv1 (conv 7×7 /2, 3→64), with 12%", for the slowest layer of a model's after side; or empty.
std::string slowestRemaining(const FunctionReport &function);

/// Returns a clause that says why the transform did not rewrite the site.
std::string reasonOf(const Site &site, std::string_view cpu);
std::vector<std::string> assumptionsOf(const Cost &cost);

/// "2 ops removed, 1 changed, 14 added and 3 kept".
std::string opChanges(const Comparison &comparison);

/// "The global @lut changed: 1 of 4 elements differs, first at index 2: 3 → 5."
std::string useSentence(const ChangedUse &use);

/// Whether the function is slower than before, as `trendOf` judges it.
bool isLoss(const FunctionReport &function);

bool isProfile(const Report &report);
bool isPending(const Report &report, Stage stage);

} // namespace loupe::view

#include "viz/model/Phrases.h"

#include "report/EnumNames.h"
#include "viz/model/Causes.h"
#include "viz/model/Layers.h"
#include "viz/model/Measurements.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace loupe::view {

std::string withOptionNames(std::string message) {
  for (const auto &[flag, name] : optionNames)
    for (size_t at = 0; (at = message.find(" " + flag, at)) != std::string::npos; ++at)
      if (const char next = message[at + 1 + flag.size()]; !llvm::isAlnum(next) && next != '-' && next != '=')
        message.replace(at + 1, flag.size(), name);
  return message;
}

std::string capitalized(std::string text) {
  if (!text.empty())
    text.front() = llvm::toUpper(text.front());
  return text;
}

std::string Column::heading() const { return isName ? title : capitalized(title); }

std::string listed(std::vector<std::string> items) {
  constexpr size_t namedAtMost = 4;
  if (items.size() > namedAtMost + 1) {
    const size_t rest = items.size() - namedAtMost;
    items.resize(namedAtMost);
    items.push_back(withCommas(static_cast<int64_t>(rest)) + " more");
  }
  if (items.size() < 2)
    return llvm::join(items, "");
  return llvm::join(items.begin(), items.end() - 1, ", ") + " and " + items.back();
}

std::string tally(std::initializer_list<std::pair<int64_t, const char *>> counts) {
  std::vector<std::string> parts;
  for (const auto &[count, word] : counts)
    if (count > 0)
      parts.push_back(withCommas(count) + " " + word);
  return llvm::join(parts, ", ");
}

std::string nameOf(const std::string &name, const FunctionId &id) {
  return id.sharesName ? spell(id) : "@" + name;
}

std::vector<std::string> sidesOf(const FunctionReport &function) {
  std::vector<std::string> sides = {beforeSide};
  for (const Baseline &baseline : function.baselines)
    if (baseline.side)
      sides.push_back(baseline.name);
  if (!function.profiled)
    sides.emplace_back(afterSide);
  return sides;
}

std::vector<std::string> totalledSidesOf(const FunctionReport &function) {
  return function.isModel && !function.profiled ? std::vector<std::string>{beforeSide, afterSide}
                                                : sidesOf(function);
}

const SideReport &sideOf(const FunctionReport &function, std::string_view side) {
  if (side == beforeSide || side == afterSide)
    return side == beforeSide || function.profiled ? function.before : function.after;
  const auto baseline = std::ranges::find(function.baselines, side, &Baseline::name);
  assert(baseline != function.baselines.end() && baseline->side && "the function has this side");
  return *baseline->side;
}

std::string sideLabel(const FunctionReport &function, std::string_view side) {
  if (!function.profiled && (side != beforeSide || !hasBaseline(function)))
    return std::string(side);
  return function.followsSteps ? "before this step" : "as written";
}

bool hasBaseline(const FunctionReport &function) {
  return llvm::any_of(function.baselines, [](const Baseline &it) { return it.side.has_value(); });
}

int64_t opCount(const SideReport &side) {
  return llvm::sum_of(llvm::make_second_range(side.ops), int64_t{0});
}

int64_t opCount(const SideReport &side, const std::string &op) {
  return side.ops.contains(op) ? side.ops.at(op) : 0;
}

Cell numberCell(int64_t number) { return {.text = withCommas(number), .number = number}; }

Tone toneOfChange(int64_t before, int64_t after) {
  return after < before ? Tone::Good : after == before ? Tone::Neutral : Tone::Bad;
}

std::string percentOf(int64_t part, int64_t whole) {
  const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(std::max<int64_t>(1, whole));
  if (part > 0 && percent < 0.05)
    return "<0.1%";
  return (part > 0 && percent < 9.95 ? llvm::formatv("{0:F1}", percent).str()
                                     : withCommas(std::llround(percent))) +
         "%";
}

std::string roughly(int64_t number) {
  for (const auto &[unit, letter] : {std::pair(1e12, " T"), {1e9, " G"}, {1e6, " M"}})
    if (const double count = static_cast<double>(number) / unit; count >= 0.9995)
      return (count < 9.95 ? llvm::formatv("{0:F1}", count).str() : withCommas(std::llround(count))) + letter;
  return withCommas(number);
}

std::string threeDigits(double number) {
  if (number >= 99.95 || number <= 0)
    return withCommas(std::llround(number));
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(number)));
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.*f", decimals, number);
  return llvm::StringRef(text).rtrim('0').rtrim('.').str();
}

std::string millisecondsOf(int64_t cycles, std::optional<double> clock) {
  return clock ? threeDigits(static_cast<double>(cycles) / (*clock * 1e3)) : "";
}

bool avoidsTransposes(const FunctionReport &function) {
  return function.written().removedTransposes < function.removedTransposes;
}

std::string transposeChange(const FunctionReport &function) {
  std::vector<std::string> parts;
  if (function.foldedTransposes > 0)
    parts.push_back(counted(function.foldedTransposes, "transpose") + " folded");
  if (function.removedTransposes > 0)
    parts.push_back(counted(function.removedTransposes, "transpose") +
                    (avoidsTransposes(function) ? " avoided" : " removed"));
  return listed(parts);
}

std::string assumedMark(const FunctionReport &function) {
  const bool assumed = llvm::any_of(sidesOf(function), [&](const std::string &name) {
    const SideReport &side = sideOf(function, name);
    return side.cost ? side.cost->assumed : llvm::any_of(side.layers, std::mem_fn(&Layer::assumed));
  });
  return assumed ? assumedWords : "";
}

static std::string roughBytes(int64_t bytes) {
  if (bytes < 10'000)
    return counted(bytes, "byte");
  return bytes < 999'500 ? withCommas((bytes + 500) / 1000) + " kB" : roughly(bytes) + "B";
}

std::string peakRise(const FunctionReport &function) {
  if (!function.before.cost || !function.after.cost)
    return "";
  const int64_t before = function.before.cost->peakBytes, after = function.after.cost->peakBytes;
  if (after - before < std::max<int64_t>(before / 10, 1000))
    return "";
  return "peak memory rises from " + roughBytes(before) + " to " + roughBytes(after);
}

std::vector<std::string> warningsOf(const FunctionReport &function) {
  std::vector<std::string> sentences;
  if (const std::string rise = peakRise(function); !rise.empty())
    sentences.push_back("Its " + rise + ".");
  if (const std::optional<CycleChange> &loss = function.defaultLayoutLoss)
    sentences.push_back("Under MLIR's default bufferization it takes " +
                        amountChange(loss->before, loss->after) +
                        " cycles than as written, because its arguments then have unknown strides.");
  return sentences;
}

std::string metricName(const FunctionReport &function, const Metric &metric) {
  return metric.name + (function.isModel ? " in what changed" : "");
}

std::string costChange(const FunctionReport &function, const std::string &base) {
  const std::optional<Cost> &before = sideOf(function, base).cost, &after = function.after.cost;
  if (!before || !after)
    return "";
  std::string change = cycleChange(before->cycles, after->cycles);
  if (!hasBaseline(function) || function.isModel)
    return change;
  return change +
         (before->cycles != after->cycles                ? " than "
          : base == beforeSide && !function.followsSteps ? " "
                                                         : " as ") +
         sideLabel(function, base);
}

std::string ownChange(const FunctionReport &function) {
  const std::optional<OwnGain> gain = ownGainOf(function);
  if (!gain)
    return "";
  return cycleChange(gain->cycles.before, gain->cycles.after) + " in " + gain->subject;
}

static Toned profileHeadline(const FunctionReport &function, std::string_view cpu) {
  const SideReport &side = function.before;
  const RowCycles cycles(side);
  const auto estimated = llvm::count_if(side.layers, [](const Layer &it) { return it.cycles.has_value(); });
  if (estimated == 0)
    return {counted(std::ssize(side.layers), "layer")};
  const Layer &slowest = *slowestLayer(side);
  return {llvm::formatv(
      "{0}{1} with {2} of {3} cycles in {4} on {5}", side.cost ? "Slowest: " : "Slowest of those estimated: ",
      layerTitle(slowest), percentOf(*slowest.cycles, cycles.total), roughly(cycles.total),
      (side.cost ? "" : withCommas(estimated) + " of ") + counted(std::ssize(side.layers), "layer"),
      std::string(cpu) + assumedMark(function))};
}

/// The gain of the changed layers alone, if it leads.
static std::optional<OwnGain> leadingGainOf(const FunctionReport &function) {
  std::optional<OwnGain> gain = ownGainOf(function);
  return gain && (gain->layers == 1 || costChange(function).empty()) ? gain : std::nullopt;
}

std::string mainChange(const FunctionReport &function) {
  return leadingGainOf(function) ? ownChange(function) : costChange(function);
}

/// What happened to its transposes, or else to its ops.
static std::string opChange(const FunctionReport &function) {
  const std::string transposes = transposeChange(function);
  return transposes.empty()
             ? withCommas(opCount(function.before)) + " → " + counted(opCount(function.after), "op")
             : transposes;
}

/// Otherwise the ops lead.
static bool cyclesLead(const FunctionReport &function) {
  const std::optional<Cost> &before = function.before.cost, &after = function.after.cost;
  return before && after ? before->cycles != after->cycles : !mainChange(function).empty();
}

Toned headline(const FunctionReport &function, std::string_view cpu) {
  if (function.profiled)
    return profileHeadline(function, cpu);
  if (!cyclesLead(function))
    return {opChange(function)};
  const std::optional<OwnGain> gain = leadingGainOf(function);
  const auto [before, after] =
      gain ? gain->cycles : CycleChange{function.before.cost->cycles, function.after.cost->cycles};
  Toned line{mainChange(function) + " on " + std::string(cpu) + assumedMark(function),
             toneOfChange(before, after)};
  if (const std::optional<CycleChange> &loss = function.defaultLayoutLoss) {
    line.text += ", but " + amountChange(loss->before, loss->after) + " under default bufferization";
    line.tone = line.tone == Tone::Good ? Tone::Mixed : line.tone;
  }
  // A speedup with wrong results must not look like a success.
  if (function.check.verdict == Verdict::Different && line.tone == Tone::Good)
    line.tone = Tone::Neutral;
  return line;
}

std::vector<std::string> furtherResults(const FunctionReport &function, std::string_view cpu) {
  if (function.profiled || mainChange(function).empty())
    return {};
  std::vector<std::string> results = {!cyclesLead(function) ? costChange(function) + " on " +
                                                                  std::string(cpu) + assumedMark(function)
                                      : function.isModel    ? transposeChange(function)
                                                            : opChange(function)};
  for (const Comparison &comparison : llvm::drop_end(function.comparisons))
    if (!function.isModel)
      results.push_back(costChange(function, comparison.base));
  if (const std::string whole = costChange(function);
      !whole.empty() && leadingGainOf(function) && cyclesLead(function))
    results.push_back(whole + " in the function");
  std::erase(results, "");
  return results;
}

std::string slowestRemaining(const FunctionReport &function) {
  const Layer *slowest = slowestLayer(function.after);
  if (!function.isModel || !function.after.cost || !slowest)
    return "";
  return layerTitle(*slowest) + ", with " + percentOf(*slowest->cycles, function.after.cost->cycles);
}

std::string reasonOf(const Site &site, std::string_view cpu) {
  if (!site.loss)
    return site.reason.value_or("");
  const auto &[kind, cycles, subject, assumed] = *site.loss;
  if (kind == Loss::NoEstimate)
    return "its result has no estimate: " + subject;
  return llvm::formatv("{0} would take {1} on {2} ({3} → {4}){5}",
                       kind == Loss::SlowerThanOther  ? "against " + subject + ", it"
                       : kind == Loss::SlowerFunction ? "with it, the whole function"
                                                      : "it",
                       cycleChange(cycles.before, cycles.after), cpu, withCommas(cycles.before),
                       withCommas(cycles.after), assumed ? ", at assumed sizes" : "");
}

std::vector<std::string> assumptionsOf(const Cost &cost) {
  // In the order of `Assumption::Kind`. {0} is the subject, and {1} the number.
  static constexpr std::array formats = {
      "Argument {1} is assumed to be {0}.",
      "The shape of argument {1} is assumed to be {0}.",
      "Argument {1} is pinned to {0}.",
      "The shape of argument {1} is pinned to {0}.",
      "A loop whose end depends on data is assumed to run {1} times.",
      "A branch that depends on data is assumed to go each way half of the time.",
      "A long loop whose trips differ is counted from samples.",
      "The work inside calls to {0} is not counted.",
      "LLVM's model of this core lacks {0}; each is assumed to take one cycle.",
      "A gather is assumed to read neighbouring elements, and an access whose address depends on data to hit "
      "the cache.",
      "Integers and sizes that a layer takes from other layers are assumed.",
      "LLVM's model of this core is not to be trusted: {0}.",
      "A call to {0} is assumed to take as long as the same math on doubles took on the SpacemiT K1."};
  static_assert(formats.size() == namesOf(Assumption::Kind()).size());
  std::vector<std::string> sentences;
  sentences.reserve(cost.assumptions.size());
  for (const Assumption &each : cost.assumptions)
    sentences.push_back(llvm::formatv(/*Validate=*/false, formats[each.kind], each.subject, each.number));
  return sentences;
}

std::string opChanges(const Comparison &comparison) {
  return llvm::formatv("{0} removed, {1} changed, {2} added and {3} kept", counted(comparison.removed, "op"),
                       withCommas(comparison.changed), withCommas(comparison.added),
                       withCommas(comparison.kept));
}

std::string useSentence(const ChangedUse &use) {
  return llvm::formatv("The {0} {1} changed{2}.", loupe::nameOf(use.kind), use.name,
                       use.detail.empty() ? "" : ": " + use.detail);
}

bool isLoss(const FunctionReport &function) { return trendOf(function) == Tone::Bad; }

bool isProfile(const Report &report) {
  return !report.functions.empty() && report.functions.front().profiled;
}

bool isPending(const Report &report, Stage stage) { return llvm::is_contained(report.pending, stage); }

} // namespace loupe::view

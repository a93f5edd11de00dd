#include "viz/page/Stops.h"

#include "report/Phrases.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

namespace loupe::viz {
namespace {

constexpr size_t namedAtMost = 4;

std::string listed(std::vector<std::string> items) {
  if (items.size() > namedAtMost + 1) {
    const size_t rest = items.size() - namedAtMost;
    items.resize(namedAtMost);
    items.push_back(withCommas(static_cast<int64_t>(rest)) + " more");
  }
  if (items.size() < 2)
    return llvm::join(items, "");
  return llvm::join(items.begin(), items.end() - 1, ", ") + " and " + items.back();
}

/// "2 × arith.addi and scf.for": the ops of which `more` has more than `fewer`.
std::string surplusOps(const SideReport &more, const SideReport &fewer) {
  std::vector<std::string> names;
  for (const auto &[name, count] : more.ops) {
    const auto other = fewer.ops.find(name);
    if (const int64_t surplus = count - (other == fewer.ops.end() ? 0 : other->second); surplus > 0)
      names.push_back(surplus == 1 ? name : withCommas(surplus) + " × " + name);
  }
  return listed(names);
}

/// "scf.while at lines 3 and 9".
std::string sitesOf(const Stop &stop) {
  llvm::MapVector<llvm::StringRef, std::vector<std::string>> linesByOp;
  for (const Rewrite &rewrite : stop.rewrites)
    linesByOp[rewrite.op].push_back(std::to_string(rewrite.line));
  std::vector<std::string> sites;
  for (const auto &[op, lines] : linesByOp)
    sites.push_back(op.str() + (stop.readsInput ? " at line" : " from input line") +
                    (lines.size() > 1 ? "s " : " ") + listed(lines));
  return listed(sites);
}

/// Sites that are alike repeat each other's sentences, which are said once.
std::vector<std::string> sentencesOf(const std::vector<Rewrite> &rewrites) {
  std::vector<std::string> sentences;
  for (const Rewrite &rewrite : rewrites) {
    if (sentences.size() > namedAtMost)
      break;
    for (const llvm::StringRef part : llvm::split(rewrite.summary, ". "))
      if (const std::string sentence = part.rtrim('.').str() + ".";
          !part.empty() && !llvm::is_contained(sentences, sentence))
        sentences.push_back(sentence);
  }
  return sentences;
}

void describeRewrites(Stop &stop) {
  // A pass tells only which function it changed, so the ops that came and went must speak for it.
  if (stop.own)
    std::erase_if(stop.rewrites, [](const Rewrite &rewrite) { return rewrite.op.ends_with(".func"); });
  std::vector<std::string> summaries = sentencesOf(stop.rewrites);
  stop.matched = sitesOf(stop);
  if (stop.own && stop.rewrites.empty()) {
    const Comparison &comparison = writtenComparison(*stop.own);
    stop.matched = surplusOps(stop.own->before, stop.own->after);
    if (stop.matched.empty())
      stop.matched = counted(comparison.removed + comparison.changed, "op");
    if (const std::string added = surplusOps(stop.own->after, stop.own->before); !added.empty())
      summaries.push_back("New are " + added + ".");
  }
  stop.matched += stop.function.empty() ? "Ops of the module." : " in @" + stop.function + ".";
  if (stop.own)
    summaries.push_back(opChanges(writtenComparison(*stop.own)) + ".");
  stop.rewritten = llvm::join(summaries, " ");
}

void describeCost(const Report &report, Stop &stop) {
  if (!stop.own) {
    stop.cost = report.pending.empty() ? "This step was not measured by itself." : "Estimating…";
    stop.costTone = report.pending.empty() ? Tone::Unknown : Tone::Busy;
    return;
  }
  const FunctionReport &function = *stop.own;
  const Figure cycles = cycleFigure(report, function, Side::Before);
  const bool wrong = stop.whole >= 0 && report.functions[stop.whole].check.verdict == Verdict::Different;
  stop.costTone = wrong && cycles.tone == Tone::Good ? Tone::Neutral : cycles.tone;
  if (function.before.cost && function.after.cost)
    stop.cost = withCommas(function.before.cost->cycles) + " → " +
                counted(function.after.cost->cycles, "cycle") + " on " + report.cpu + ": " +
                costChange(function) + ".";
  else
    stop.cost = cycles.value + (cycles.note.empty() ? "" : ": " + cycles.note + ".");
  if (function.removedTransposes > 0)
    stop.cost += " " + transposeChange(function) + ".";
}

/// Names repeat across the parts of a split file, and steps move lines. So functions are known by name, and
/// by their order among those of that name.
class FunctionFinder {
public:
  explicit FunctionFinder(const std::vector<FunctionReport> &functions) : functions(functions) {
    for (const auto &[index, function] : llvm::enumerate(functions))
      byName[function.name].push_back(static_cast<int>(index));
  }

  /// The last function of that name that starts at or before the line, or else the first.
  int holding(const std::string &name, int line) const {
    int found = -1;
    for (const int index : byName.lookup(name))
      if (found < 0 || functions[index].line <= line)
        found = index;
    return found;
  }

private:
  const std::vector<FunctionReport> &functions;
  llvm::StringMap<std::vector<int>> byName;
};

std::vector<Stop> stopsOfStep(const Report &report, const Step &step, const FunctionFinder &wholes) {
  // By the line of the function in the input, then by name.
  std::map<std::pair<int, std::string>, Stop> byPlace;
  auto stopAt = [&](int whole, const std::string &name) -> Stop & {
    const std::pair place{whole < 0 ? 0 : report.functions[whole].line, name};
    return byPlace.try_emplace(place, Stop{step.title, step.spec, nullptr, whole, {}, name}).first->second;
  };
  for (const Rewrite &rewrite : step.rewrites)
    stopAt(wholes.holding(rewrite.function, rewrite.line), rewrite.function).rewrites.push_back(rewrite);

  const std::vector<FunctionReport> &owns = report.steps.size() <= 1 ? report.functions : step.functions;
  std::map<std::string, std::vector<Stop *>> waiting;
  for (Stop &stop : llvm::reverse(llvm::make_second_range(byPlace)))
    waiting[stop.function].push_back(&stop);
  std::vector<Stop> stops;
  for (const FunctionReport &own : owns) {
    if (std::vector<Stop *> &matches = waiting[own.name]; !matches.empty()) {
      matches.back()->own = &own;
      matches.pop_back();
    } else {
      stops.push_back({step.title, step.spec, &own, wholes.holding(own.name, own.line), {}, own.name});
    }
  }
  const auto rewritten = llvm::make_second_range(byPlace);
  stops.insert(stops.begin(), rewritten.begin(), rewritten.end());
  if (stops.empty())
    stops.push_back({step.title, step.spec});
  for (Stop &stop : stops)
    stop.readsInput = report.steps.empty() || &step == &report.steps.front();
  return stops;
}

} // namespace

const Comparison &writtenComparison(const FunctionReport &function) {
  return *llvm::find_if(function.comparisons,
                        [](const Comparison &each) { return each.base == Side::Before; });
}

std::string opChanges(const Comparison &comparison) {
  return llvm::formatv("{0} removed, {1} changed, {2} added and {3} kept", counted(comparison.removed, "op"),
                       withCommas(comparison.changed), withCommas(comparison.added),
                       withCommas(comparison.kept));
}

std::vector<Stop> stopsOf(const Report &report) {
  const FunctionFinder wholes(report.functions);
  std::vector<Stop> stops;
  for (const Step &step : report.steps)
    llvm::append_range(stops, stopsOfStep(report, step, wholes));
  if (report.steps.empty() && !report.functions.empty())
    stops = stopsOfStep(report, {"", "Compare"}, wholes);
  for (Stop &stop : stops) {
    describeRewrites(stop);
    describeCost(report, stop);
  }
  return stops;
}

} // namespace loupe::viz

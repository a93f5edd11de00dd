#include "viz/model/Walkthrough.h"

#include "viz/model/Phrases.h"
#include "viz/model/Summary.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

namespace loupe::view {
namespace {

/// "2 × arith.addi and scf.for": the ops of which `more` has more than `fewer`.
std::string surplusOps(const SideReport &more, const SideReport &fewer) {
  std::multimap<int64_t, std::string, std::greater<>> mostFirst;
  for (const auto &[name, count] : more.ops) {
    const auto other = fewer.ops.find(name);
    if (const int64_t surplus = count - (other == fewer.ops.end() ? 0 : other->second); surplus > 0)
      mostFirst.emplace(surplus, surplus == 1 ? name : withCommas(surplus) + " × " + name);
  }
  const auto names = llvm::make_second_range(mostFirst);
  return listed({names.begin(), names.end()});
}

/// "scf.while at lines 3 and 9".
std::string sitesOf(const WalkthroughStep &stop) {
  llvm::MapVector<llvm::StringRef, std::vector<std::string>> linesByOp;
  for (const Rewrite &rewrite : stop.rewrites)
    linesByOp[rewrite.op].push_back(std::to_string(rewrite.line));
  std::vector<std::string> sites;
  for (const auto &[op, lines] : linesByOp)
    sites.push_back(op.str() + (stop.readsInput ? " at line" : " from input line") +
                    (lines.size() > 1 ? "s " : " ") + listed(lines));
  return listed(sites);
}

std::vector<SiteNote> notesOf(const Report &report, const WalkthroughStep &stop) {
  std::vector<SiteNote> notes;
  for (const Rewrite &rewrite : stop.rewrites) {
    SiteNote &note = notes.emplace_back(rewrite.line, rewrite.op, llvm::join(rewrite.sentences, " "));
    if (const std::optional<CycleChange> cycles = layerCyclesOf(report, stop, rewrite))
      note.gain = {cycleChange(cycles->before, cycles->after) + " in its layer",
                   toneOfChange(cycles->before, cycles->after)};
  }
  std::ranges::stable_sort(notes, {}, &SiteNote::line);
  return notes;
}

void describeRewrites(const Report &report, WalkthroughStep &stop, StepKind kind) {
  std::vector<std::string> sentences;
  if (!stop.own || (kind == StepKind::Transform && !stop.rewrites.empty())) {
    if (stop.rewrites.size() == 1)
      sentences = stop.rewrites.front().sentences;
    else
      stop.sites = notesOf(report, stop);
    stop.matched = report.isReplay ? "The whole body" : sitesOf(stop);
  } else {
    // A pass or a diff tells only which function changed, so the ops that came and went must speak for it.
    const Comparison &comparison = stop.own->written();
    stop.matched = surplusOps(stop.own->before, stop.own->after);
    if (stop.matched.empty())
      stop.matched = counted(comparison.removed + comparison.changed, "op");
    if (const std::string added = surplusOps(stop.own->after, stop.own->before); !added.empty())
      sentences.push_back("It adds " + added + ".");
  }
  stop.matched += stop.function.empty() ? "Ops of the module." : " in " + stop.function + ".";
  if (stop.own) {
    sentences.push_back(opChanges(stop.own->written()) + ".");
    llvm::transform(stop.own->changedUses, std::back_inserter(sentences), useSentence);
  }
  stop.rewritten = llvm::join(sentences, " ");
}

void describeCost(const Report &report, WalkthroughStep &stop) {
  if (!stop.own) {
    stop.cost = report.pending.empty() ? "This step was not measured by itself." : "Estimating…";
    stop.costTone = report.pending.empty() ? Tone::Unknown : Tone::Busy;
    return;
  }
  const FunctionReport &function = *stop.own;
  const Figure cycles = cycleFigure(report, function, beforeSide);
  const bool wrong = stop.whole >= 0 && report.functions[stop.whole].check.verdict == Verdict::Different;
  stop.costTone = wrong && cycles.tone == Tone::Good ? Tone::Neutral : cycles.tone;
  if (function.before.cost && function.after.cost)
    stop.cost = withCommas(function.before.cost->cycles) + " → " +
                counted(function.after.cost->cycles, "cycle") + " on " + report.cpu + assumedMark(function) +
                ": " + costChange(function) + ".";
  else
    stop.cost = cycles.value + (cycles.note.empty() ? "" : ": " + cycles.note + ".");
  if (const std::string own = ownChange(function); !own.empty())
    stop.cost = capitalized(own) + ". The function: " + stop.cost;
  if (function.removedTransposes > 0)
    stop.cost += " " + transposeChange(function) + ".";
}

std::vector<WalkthroughStep> stopsOfStep(const Report &report, const Step &step,
                                         const std::map<FunctionId, int> &wholes) {
  llvm::MapVector<FunctionId, WalkthroughStep, std::map<FunctionId, unsigned>> byFunction;
  const auto stopAt = [&](const std::string &name, const FunctionId &id) -> WalkthroughStep & {
    const int whole = wholes.contains(id) ? wholes.at(id) : -1;
    return byFunction
        .try_emplace(id, WalkthroughStep{.title = step.title,
                                         .spec = step.spec,
                                         .whole = whole,
                                         .function = nameOf(name, id)})
        .first->second;
  };
  for (const Rewrite &rewrite : step.rewrites)
    stopAt(rewrite.function, rewrite.functionId).rewrites.push_back(rewrite);
  // A step has no stop at a function that only calls what it rewrote.
  for (const FunctionReport &own : report.steps.size() <= 1 ? report.functions : step.functions)
    if (own.edited || report.steps.empty() || byFunction.contains(own.id))
      stopAt(own.name, own.id).own = &own;

  const auto found = llvm::make_second_range(byFunction);
  std::vector<WalkthroughStep> stops(found.begin(), found.end());
  if (stops.empty())
    stops.push_back({step.title, step.spec});
  for (WalkthroughStep &stop : stops) {
    stop.readsInput = report.steps.empty() || &step == &report.steps.front();
    stop.step = report.steps.empty() ? nullptr : &step;
    if (report.isReplay && stop.own)
      stop.check = checkSentence(stop.own->check);
    stop.isAtFault = stop.whole >= 0 ? report.functions[stop.whole].check.stepNumber == step.number
                                     : stop.own && stop.own->check.verdict == Verdict::Different;
    describeRewrites(report, stop, step.kind);
    describeCost(report, stop);
  }
  return stops;
}

} // namespace

std::optional<CycleChange> layerCyclesOf(const Report &report, const WalkthroughStep &stop,
                                         const Rewrite &rewrite) {
  // Other transforms were estimated at the same op, and may have lost.
  const std::string transform = transformStep(stop.spec).name;
  for (const Site &site : std::ranges::equal_range(report.sites, rewrite.line, {}, &Site::line))
    if (site.applies && site.transform == transform && site.op == rewrite.op)
      return site.cycles;
  return std::nullopt;
}

std::vector<WalkthroughStep> walkthroughOf(const Report &report) {
  if (isProfile(report))
    return {};
  std::map<FunctionId, int> wholes;
  for (const auto &[index, function] : llvm::enumerate(report.functions))
    wholes[function.id] = static_cast<int>(index);
  if (report.steps.empty() && !report.functions.empty())
    return stopsOfStep(report, {"", "Compare"}, wholes);
  std::vector<WalkthroughStep> stops;
  for (const Step &step : report.steps)
    llvm::append_range(stops, stopsOfStep(report, step, wholes));
  return stops;
}

} // namespace loupe::view

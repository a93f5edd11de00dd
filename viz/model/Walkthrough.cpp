#include "viz/model/Walkthrough.h"

#include "viz/model/Phrases.h"
#include "viz/model/Summary.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace loupe::view {
namespace {

/// "2 × arith.addi and scf.for": the ops of which `more` has more than `fewer`.
std::string surplusOps(const SideReport &more, const SideReport &fewer) {
  std::multimap<int64_t, std::string, std::greater<>> mostFirst;
  for (const auto &[name, count] : more.ops)
    if (const int64_t surplus = count - opCount(fewer, name); surplus > 0)
      mostFirst.emplace(surplus, surplus == 1 ? name : withCommas(surplus) + " × " + name);
  const auto names = llvm::make_second_range(mostFirst);
  return listed({names.begin(), names.end()});
}

/// "scf.while at lines 3 and 9".
std::string sitesOf(const WalkthroughStep &entry) {
  llvm::MapVector<llvm::StringRef, std::vector<std::string>> linesByOp;
  for (const Rewrite &rewrite : entry.rewrites)
    linesByOp[rewrite.op].push_back(std::to_string(rewrite.line));
  std::vector<std::string> sites;
  for (const auto &[op, lines] : linesByOp)
    sites.push_back(op.str() + (entry.readsInput ? " at line" : " from input line") +
                    (lines.size() > 1 ? "s " : " ") + listed(lines));
  return listed(sites);
}

std::vector<SiteNote> notesOf(const Report &report, const WalkthroughStep &entry) {
  std::vector<SiteNote> notes;
  for (const Rewrite &rewrite : entry.rewrites) {
    SiteNote &note = notes.emplace_back(rewrite.line, rewrite.op, llvm::join(rewrite.sentences, " "));
    for (const Layer &layer : entry.whole < 0 ? llvm::ArrayRef<Layer>()
                                              : llvm::ArrayRef(report.functions[entry.whole].before.layers))
      if (layer.range.line <= rewrite.line && rewrite.line <= layer.range.endLine)
        note.layer = &layer;
    if (const std::optional<CycleChange> cycles = layerCyclesOf(report, entry, rewrite))
      note.gain = {cycleChange(cycles->before, cycles->after) + " in its layer",
                   toneOfChange(cycles->before, cycles->after)};
  }
  std::ranges::stable_sort(notes, {}, &SiteNote::line);
  return notes;
}

void describeRewrites(const Report &report, WalkthroughStep &entry, StepKind kind) {
  std::vector<std::string> sentences;
  if (!entry.own || (kind == StepKind::Transform && !entry.rewrites.empty())) {
    if (entry.rewrites.size() == 1)
      sentences = entry.rewrites.front().sentences;
    else
      entry.sites = notesOf(report, entry);
    entry.matched = report.isReplay ? "The whole body" : sitesOf(entry);
  } else {
    // A pass or a diff tells only which function changed, so the ops that were removed and added describe the
    // change.
    const Comparison &comparison = entry.own->written();
    entry.matched = surplusOps(entry.own->before, entry.own->after);
    if (entry.matched.empty())
      entry.matched = counted(comparison.removed + comparison.changed, "op");
    if (const std::string added = surplusOps(entry.own->after, entry.own->before); !added.empty())
      sentences.push_back("It adds " + added + ".");
  }
  entry.matched += entry.function.empty() ? "Ops of the module." : " in " + entry.function + ".";
  if (entry.own) {
    sentences.push_back(opChanges(entry.own->written()) + ".");
    llvm::transform(entry.own->changedUses, std::back_inserter(sentences), useSentence);
  }
  entry.rewritten = llvm::join(sentences, " ");
}

void describeCost(const Report &report, WalkthroughStep &entry) {
  if (!entry.own) {
    entry.cost = report.pending.empty() ? "This step was not measured by itself." : "Estimating…";
    entry.costTone = report.pending.empty() ? Tone::Unknown : Tone::Busy;
    return;
  }
  const FunctionReport &function = *entry.own;
  const Figure cycles = cycleFigure(report, function, beforeSide);
  const bool wrong = entry.whole >= 0 && report.functions[entry.whole].check.verdict == Verdict::Different;
  entry.costTone = wrong && cycles.tone == Tone::Good ? Tone::Neutral : cycles.tone;
  if (function.before.cost && function.after.cost)
    entry.cost = withCommas(function.before.cost->cycles) + " → " +
                 counted(function.after.cost->cycles, "cycle") + " on " + report.cpu + assumedMark(function) +
                 ": " + costChange(function) + ".";
  else
    entry.cost = cycles.value + (cycles.note.empty() ? "" : ": " + cycles.note + ".");
  if (const std::string own = ownChange(function); !own.empty())
    entry.cost = capitalized(own) + ". The function: " + entry.cost;
  for (const Comparison &comparison : llvm::drop_end(function.comparisons))
    if (const std::string change = costChange(function, comparison.base);
        !change.empty() && !function.isModel)
      entry.cost += " " + capitalized(change) + ".";
  if (const std::string transposes = transposeChange(function); !transposes.empty())
    entry.cost += " " + transposes + ".";
}

std::vector<WalkthroughStep> entriesOfStep(const Report &report, const Step &step,
                                           const std::map<FunctionId, int> &wholes) {
  llvm::MapVector<FunctionId, WalkthroughStep, std::map<FunctionId, unsigned>> byFunction;
  const auto entryAt = [&](const std::string &name, const FunctionId &id) -> WalkthroughStep & {
    const int whole = wholes.contains(id) ? wholes.at(id) : -1;
    return byFunction
        .try_emplace(id, WalkthroughStep{.title = step.title,
                                         .spec = step.spec,
                                         .whole = whole,
                                         .function = nameOf(name, id)})
        .first->second;
  };
  for (const Rewrite &rewrite : step.rewrites)
    entryAt(rewrite.function, rewrite.functionId).rewrites.push_back(rewrite);
  // A function that only calls the rewritten one gets no walkthrough step.
  for (const FunctionReport &own : report.steps.size() <= 1 ? report.functions : step.functions)
    if (own.edited || report.steps.empty() || byFunction.contains(own.id))
      entryAt(own.name, own.id).own = &own;

  const auto found = llvm::make_second_range(byFunction);
  std::vector<WalkthroughStep> walkthrough(found.begin(), found.end());
  if (walkthrough.empty())
    walkthrough.push_back({step.title, step.spec});
  for (WalkthroughStep &entry : walkthrough) {
    entry.readsInput = report.steps.empty() || &step == &report.steps.front();
    entry.step = report.steps.empty() ? nullptr : &step;
    if (report.isReplay && entry.own)
      entry.check = checkSentence(entry.own->check);
    entry.isAtFault = entry.whole >= 0 ? report.functions[entry.whole].check.stepNumber == step.number
                                       : entry.own && entry.own->check.verdict == Verdict::Different;
    describeRewrites(report, entry, step.kind);
    describeCost(report, entry);
  }
  return walkthrough;
}

} // namespace

std::optional<CycleChange> layerCyclesOf(const Report &report, const WalkthroughStep &entry,
                                         const Rewrite &rewrite) {
  // Other transforms were estimated at the same op, and may have lost.
  const std::string transform = transformStep(entry.spec).name;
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
    return entriesOfStep(report, {"", "Compare"}, wholes);
  std::vector<WalkthroughStep> walkthrough;
  for (const Step &step : report.steps)
    llvm::append_range(walkthrough, entriesOfStep(report, step, wholes));
  return walkthrough;
}

} // namespace loupe::view

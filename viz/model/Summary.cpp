#include "viz/model/Summary.h"

#include "viz/model/Layers.h"
#include "viz/model/Measurements.h"
#include "viz/model/Phrases.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

namespace loupe::view {
namespace {

std::string fromTo(int64_t before, int64_t after) { return withCommas(before) + " → " + withCommas(after); }

int64_t sumOver(const Report &report, llvm::function_ref<int64_t(const FunctionReport &)> figure) {
  int64_t total = 0;
  for (const FunctionReport &function : report.functions)
    total += figure(function);
  return total;
}

int64_t countVerdict(const Report &report, Verdict verdict) {
  return sumOver(report, [&](const FunctionReport &function) { return function.check.verdict == verdict; });
}

/// Counts the functions whose speed moved that way from the function as written.
int64_t countTrend(const Report &report, Tone trend) {
  return sumOver(report, [&](const FunctionReport &function) { return trendOf(function) == trend; });
}

Figure transposeFigure(const Report &report) {
  auto transposes = [](const SideReport &side) { return opCount(side, "vector.transpose"); };
  const int64_t removed = sumOver(report, [](const auto &function) { return function.removedTransposes; });
  const int64_t avoided = sumOver(report, [](const auto &function) {
    return avoidsTransposes(function) ? function.removedTransposes : 0;
  });
  std::string holder;
  const int64_t before = sumOver(report, [&](const auto &function) {
    int64_t most = transposes(function.before);
    for (const Baseline &baseline : function.baselines)
      if (baseline.side && !function.isModel && transposes(*baseline.side) > most) {
        most = transposes(*baseline.side);
        holder = baseline.name;
      }
    return most;
  });
  const int64_t after = sumOver(report, [&](const auto &function) { return transposes(function.after); });
  const int64_t folded = sumOver(report, [](const auto &function) { return function.foldedTransposes; });
  Figure figure{"Transposes",
                tally({{folded, "folded"}, {removed - avoided, "removed"}, {avoided, "avoided"}}),
                avoided > 0 && !holder.empty()
                    ? withCommas(before) + " in " + holder + ", " + withCommas(after) + " after"
                    : fromTo(before, after),
                Tone::Good};
  if (removed == 0 && folded > 0) {
    figure.note = "no longer passes over memory";
  } else if (removed == 0) {
    figure.value = after > before ? withCommas(after - before) + " added" : "None removed";
    figure.tone = Tone::Neutral;
  }
  return figure;
}

Figure opFigure(const Report &report) {
  const int64_t before = sumOver(report, [](const auto &function) { return opCount(function.before); });
  const int64_t after = sumOver(report, [](const auto &function) { return opCount(function.after); });
  Figure figure{"Ops", fromTo(before, after),
                before == after ? "as many as before" : signedDelta(after - before)};
  for (const Baseline &baseline : report.functions.front().baselines)
    if (baseline.side && report.functions.size() == 1 && !report.functions.front().isModel)
      figure.note += "; " + baseline.name + " has " + withCommas(opCount(*baseline.side));
  return figure;
}

std::string onlyRewrite(const Report &report) {
  const std::string site = onlySite(report, [](int line) { return line; });
  return site.empty() ? "" : ", with " + site + " rewritten,";
}

std::string namesOf(const Report &report, llvm::function_ref<bool(const FunctionReport &)> isMeant) {
  std::vector<std::string> names;
  for (const FunctionReport &function : report.functions)
    if (isMeant(function))
      names.push_back(nameOf(function.name, function.id));
  return listed(names);
}

Summary summarizeOne(const Report &report, const FunctionReport &function) {
  Summary summary;
  summary.figures.push_back(checkFigure(report, function.check));
  llvm::append_range(summary.figures, measuredFigures(function));
  if (const std::optional<OwnGain> gain = ownGainOf(function);
      gain && mainChange(function) != costChange(function)) {
    const auto [before, after] = gain->cycles;
    summary.figures.push_back({"Cycles of what changed", amountChange(before, after), fromTo(before, after),
                               toneOfChange(before, after)});
  }
  for (const Comparison &comparison : function.comparisons)
    if (!function.isModel || comparison.base == beforeSide)
      summary.figures.push_back(cycleFigure(report, function, comparison.base));
  for (const auto &[before, after] : llvm::zip_equal(function.before.metrics, function.after.metrics))
    summary.figures.push_back({capitalized(metricName(function, after)),
                               amountChange(before.value, after.value), fromTo(before.value, after.value),
                               toneOfChange(before.value, after.value)});

  if (const Layer *slowest = slowestLayer(function.after); !slowestRemaining(function).empty())
    summary.figures.push_back(
        {"Slowest layer now", layerName(*slowest),
         layerKind(*slowest) + " · " + cyclesAndShare(*slowest->cycles, function.after.cost->cycles)});

  const std::string change = mainChange(function);
  std::string effect = change.empty() ? "goes from " + withCommas(opCount(function.before)) + " to " +
                                            counted(opCount(function.after), "op")
                                      : "takes " + change + assumedMark(function);
  if (isMeasured(function))
    effect = (trendOf(function) == Tone::Neutral ? "shows " : "is ") + measuredHeadline(function).text +
             (change.empty() ? ". It " : ". By the estimate, it ") + effect;
  summary.subject = nameOf(function.name, function.id);
  const std::string name = summary.subject + onlyRewrite(report);
  if (function.check.verdict == Verdict::Different)
    summary.sentence = name + " gives DIFFERENT results. It " + effect + ".";
  else if (function.check.verdict == Verdict::Same)
    summary.sentence = name + " " + effect + ". Its results are the same" +
                       (function.check.isConclusive() ? "." : ", with a caveat.");
  else
    summary.sentence = name + " " + effect + ". Its results " +
                       (isPending(report, Stage::Check) ? "are being checked." : "were not checked.");
  for (const std::string &warning : warningsOf(function))
    summary.sentence += " " + warning;
  return summary;
}

/// Cycles are not added up, as one function may call another, or never run at all.
Summary summarizeMany(const Report &report) {
  const auto total = static_cast<int64_t>(report.functions.size());
  const int64_t same = countVerdict(report, Verdict::Same);
  const int64_t different = countVerdict(report, Verdict::Different);
  const int64_t unchecked = total - same - different;
  const int64_t withCaveats =
      same - sumOver(report, [](const FunctionReport &it) { return it.check.isConclusive(); });
  const std::string &firstDetail = report.functions.front().check.cause;
  const bool oneReason =
      llvm::all_of(report.functions, [&](const auto &each) { return each.check.cause == firstDetail; });
  Figure check{"Results", "Same",
               tally({{different, "different"},
                      {same - withCaveats, "same"},
                      {withCaveats, "same with a caveat"},
                      {unchecked, "not checked"}}),
               Tone::Good};
  if (different > 0)
    check = {check.label, "DIFFERENT", check.note, Tone::Bad};
  else if (same == 0 || isPending(report, Stage::Check))
    check = checkFigure(report, {Verdict::Unchecked, oneReason ? firstDetail : check.note});
  else if (unchecked > 0)
    check = {check.label, "Partly checked", check.note, Tone::Unknown};
  else if (withCaveats > 0)
    check = {check.label, "Same, with caveats", check.note, Tone::Mixed};

  const int64_t faster = countTrend(report, Tone::Good);
  const int64_t slower = countTrend(report, Tone::Bad);
  const int64_t equal = countTrend(report, Tone::Neutral);
  const int64_t unknown = total - faster - slower - equal;
  const std::string trends = tally(
      {{faster, "faster"}, {slower, "slower"}, {equal, "at the same cost"}, {unknown, "with no estimate"}});
  Figure cycles{"Cycles against as written", tally({{faster, "faster"}, {slower, "slower"}}),
                "of " + counted(total, "function") + " on " + report.cpu,
                slower > 0   ? Tone::Bad
                : faster > 0 ? Tone::Good
                             : Tone::Neutral};
  const int64_t measured = sumOver(report, isMeasured);
  const std::string basis =
      measured == 0
          ? ""
          : (measured == total ? ", " : ", " + withCommas(measured) + " of them ") + measuredOn(*report.chip);
  if (measured > 0) {
    cycles.label = "Speed against as written";
    cycles.note = "of " + counted(total, "function") + basis;
  }
  if (unknown == total)
    cycles = cycleFigure(report, report.functions.front(), beforeSide);
  else if (cycles.value.empty())
    cycles.value = withCommas(equal) + " at the same cost";

  std::string sentence = counted(total, "function") + onlyRewrite(report) + " changed" +
                         (unknown == total ? "" : ": " + trends + basis) + ".";
  if (const std::string slowerNames = namesOf(report, isLoss); slower > 0)
    sentence += " " + slowerNames + (slower == 1 ? " is" : " are") + " slower.";
  const std::string wrong =
      namesOf(report, [](const auto &it) { return it.check.verdict == Verdict::Different; });
  if (different > 0)
    sentence = wrong + (different == 1 ? " gives" : " give") + " DIFFERENT results. " + sentence;
  else if (same == total)
    sentence += " All give the same results" +
                (withCaveats > 0 ? ", " + withCommas(withCaveats) + " with a caveat." : ".");
  else if (isPending(report, Stage::Check))
    sentence += " Their results are being checked.";
  else if (same == 0)
    sentence += " Their results were not checked.";
  else
    sentence += " The results of " + withCommas(unchecked) + " were not checked; the others' are the same.";
  if (const int64_t larger = sumOver(report, [](const auto &it) { return !peakRise(it).empty(); }))
    sentence += " Peak memory rises in " + withCommas(larger) + ".";
  return {.sentence = sentence, .figures = {check, cycles}};
}

/// Summarizes the slowest function only, because the cycles of functions can't be added up.
Summary summarizeProfile(const Report &report) {
  const FunctionReport &function = *std::ranges::max_element(
      report.functions, {}, [](const FunctionReport &it) { return RowCycles(it.before).total; });
  const SideReport &side = function.before;
  const int64_t total = RowCycles(side).total;
  const bool waiting = isPending(report, Stage::Cost);
  Summary summary{.subject = nameOf(function.name, function.id)};
  if (!slowestLayer(side)) {
    summary.sentence =
        summary.subject + (waiting ? " is being estimated." : " has no estimate: " + side.costError + ".");
    return summary;
  }
  const Layer &slowest = *slowestLayer(side);
  summary.sentence = llvm::formatv(
      "{0} takes {1}{2} cycles on {3}{4}. Its slowest layer{5} is {6}, with {7}.", summary.subject,
      side.cost ? "" : "at least ", roughly(total), report.cpu + assumedMark(function),
      report.functions.size() > 1 ? ", the most of " + counted(std::ssize(report.functions), "function") : "",
      side.cost ? "" : " with an estimate", layerTitle(slowest), percentOf(*slowest.cycles, total));
  std::vector<LayerRow> rows = layerRowsOf(function);
  addSites(rows, sitesByRow(function, report.sites), report.cpu);
  const auto [saved, helped] = totalSavingOf(rows);
  const std::string time =
      report.clock ? millisecondsOf(total, report.clock) + " ms at " + threeDigits(*report.clock) + " MHz, "
                   : "";
  summary.figures = {
      {side.cost ? "Cycles" : "Cycles of the layers that have an estimate", withCommas(total),
       side.cost || waiting ? time + "in " + counted(std::ssize(side.layers), "layer") : side.costError,
       side.cost ? Tone::Neutral
       : waiting ? Tone::Busy
                 : Tone::Unknown},
      {"Slowest layer", layerName(slowest),
       layerKind(slowest) + " · " + cyclesAndShare(*slowest.cycles, total)}};
  const LayerNotes notes = notesOn(slowest);
  if (!notes.mainCause.empty())
    summary.figures.push_back({"Its main cause", notes.mainCause, notes.explanation});
  if (!notes.limit.empty())
    summary.figures.push_back({"Its share of the limit", notes.shareOfLimit, notes.limit});
  if (isMeasured(function)) {
    summary.figures.insert(summary.figures.begin(), measuredFigures(function).front());
    summary.sentence.insert(summary.subject.size(),
                            " takes " + measuredHeadline(function).text + ". By the estimate, it");
  }
  if (helped > 0)
    summary.figures.push_back(
        {"Transforms would save", percentOf(saved, total), "in " + counted(helped, "layer"), Tone::Good});
  else if (isPending(report, Stage::Advice))
    summary.figures.push_back({"Transforms would save", "Estimating…", "", Tone::Busy});
  return summary;
}

/// What the transforms that approximate would gain over what was applied.
std::string fastMathAdvice(const Report &report) {
  std::map<int64_t, int64_t> applied;
  for (const Site &site : report.sites)
    if (site.applies && site.cycles)
      applied[site.range.begin] = site.cycles->after;
  CycleChange cycles;
  std::set<std::string> transforms;
  int64_t layers = 0;
  for (const Site &site : report.sites)
    if (site.needsFastMath && site.cycles) {
      cycles.before += applied.contains(site.range.begin) ? applied[site.range.begin] : site.cycles->before;
      cycles.after += site.cycles->after;
      transforms.insert(site.transform);
      ++layers;
    }
  if (cycles.after >= cycles.before)
    return "";
  return llvm::formatv(
      "With --fast-math, {0} would take {1} than this in {2} ({3}). {4}",
      listed({transforms.begin(), transforms.end()}), cycleChange(cycles.before, cycles.after),
      counted(layers, "layer"), fromTo(cycles.before, cycles.after),
      transforms.contains("winograd") ? "One large or infinite input may then spoil the outputs near it."
                                      : "The results would then be approximate.");
}

std::string foldedWeightsAdvice(const Report &report) {
  CycleChange cycles;
  int64_t layers = 0;
  for (const Site &site : report.sites)
    if (site.applies && site.cycles && site.cyclesWithFoldedWeights) {
      cycles.before += site.cycles->after;
      cycles.after += *site.cyclesWithFoldedWeights;
      ++layers;
    }
  if (cycles.after >= cycles.before)
    return "";
  return llvm::formatv(
      "With --fold-weights, {0} would take {1} than this ({2}). It needs the weights' values, and adds "
      "a packed copy of them to the file.",
      counted(layers, "layer"), cycleChange(cycles.before, cycles.after),
      fromTo(cycles.before, cycles.after));
}

void addInventory(const Report &report, Summary &summary) {
  std::map<Change, std::vector<std::string>> byChange;
  for (const InventoryEntry &entry : report.inventory)
    byChange[entry.change].push_back(
        llvm::formatv("{0} (line {1})", nameOf(entry.name, entry.id), entry.line));
  const auto count = [&](Change change) { return std::ssize(byChange[change]); };
  if (report.inventory.size() > report.functions.size())
    summary.inventory.push_back("Functions: " +
                                tally({{count(Change::Changed), "changed"},
                                       {count(Change::Kept), "kept"},
                                       {count(Change::Added), "added"},
                                       {count(Change::Removed), "removed"}}) +
                                ".");
  for (const auto &[change, word] : {std::pair(Change::Removed, "removed"), {Change::Added, "added"}}) {
    if (count(change) == 0)
      continue;
    summary.inventory.push_back(capitalized(word) + ": " + llvm::join(byChange[change], ", ") + ".");
    summary.sentence += (summary.sentence.empty() ? "" : " ") + counted(count(change), "function") +
                        (count(change) == 1 ? " was " : " were ") + word + ".";
  }
}

} // namespace

Figure checkFigure(const Report &report, const Check &check) {
  if (check.verdict == Verdict::Unchecked && isPending(report, Stage::Check))
    return {"Results", "Checking…", "", Tone::Busy};
  const char *value = check.isConclusive()                  ? "Same"
                      : check.verdict == Verdict::Same      ? "Same, with a caveat"
                      : check.verdict == Verdict::Different ? "DIFFERENT"
                                                            : "Not checked";
  return {"Results", value, detailOf(check) + blameOf(check), toneOf(check)};
}

Figure cycleFigure(const Report &report, const FunctionReport &function, const std::string &base) {
  const std::string label = function.isModel        ? "Cycles in the function"
                            : hasBaseline(function) ? "Cycles against " + sideLabel(function, base)
                                                    : "Cycles";
  const SideReport &before = sideOf(function, base);
  const SideReport &after = function.after;
  if (!before.cost || !after.cost) {
    if (isPending(report, Stage::Cost))
      return {label, "Estimating…", "", Tone::Busy};
    return {label, "No estimate", (before.cost ? after : before).costError, Tone::Unknown};
  }

  const std::string times = report.clock ? ", " + millisecondsOf(before.cost->cycles, report.clock) + " → " +
                                               millisecondsOf(after.cost->cycles, report.clock) + " ms"
                                         : "";
  return {label, amountChange(before.cost->cycles, after.cost->cycles),
          fromTo(before.cost->cycles, after.cost->cycles) + " on " + report.cpu + assumedMark(function) +
              times,
          toneOfChange(before.cost->cycles, after.cost->cycles)};
}

std::string cautionBeforeApply(const Report &report) {
  for (const auto &[verdict, words] :
       {std::pair(Verdict::Different, " are DIFFERENT: "), {Verdict::Unchecked, " are not checked: "}})
    for (const FunctionReport &function : report.functions)
      if (function.check.verdict == verdict)
        return "The results of " + nameOf(function.name, function.id) + words + function.check.cause + ".";
  return "";
}

std::string onlySite(const Report &report, llvm::function_ref<int(int)> shownLineOf) {
  if (report.steps.size() != 1 || report.steps.front().kind != StepKind::Transform ||
      report.steps.front().rewrites.size() != 1)
    return "";
  const Rewrite &rewrite = report.steps.front().rewrites.front();
  return llvm::formatv("{0} at line {1}", rewrite.op, shownLineOf(rewrite.line));
}

std::string toolName(const Report &report) { return report.tool.empty() ? "Loupe's own MLIR" : report.tool; }

std::vector<const Site *> sitesLeftAlone(const Report &report) {
  std::set<std::pair<int64_t, std::string_view>> rewritten;
  for (const Site &site : report.sites)
    if (site.applies)
      rewritten.emplace(site.range.begin, site.op);
  std::vector<const Site *> left;
  for (const Site &site : report.sites)
    if (!site.applies && !rewritten.contains({site.range.begin, site.op}))
      left.push_back(&site);
  return left;
}

Summary summarize(const Report &report) {
  Summary summary;
  if (report.failure) {
    summary.sentence = "No answer: " + report.failure->message;
  } else if (isProfile(report)) {
    summary = summarizeProfile(report);
  } else if (!report.functions.empty()) {
    summary =
        report.functions.size() == 1 ? summarizeOne(report, report.functions.front()) : summarizeMany(report);
    // A model's layers have a figure of their own, which needs the room.
    if (const Figure transposes = transposeFigure(report);
        !report.functions.front().isModel || transposes.note != fromTo(0, 0))
      summary.figures.push_back(transposes);
    summary.figures.push_back(opFigure(report));
    // A speedup with wrong results must not look like a success.
    if (countVerdict(report, Verdict::Different) > 0)
      for (Figure &figure : summary.figures)
        figure.tone = figure.tone == Tone::Good ? Tone::Neutral : figure.tone;
  }
  if (llvm::any_of(report.functions, [](const auto &each) {
        return each.before.cost || each.after.cost || RowCycles(each.before).total > 0;
      }))
    summary.footnotes = {std::string(estimateCaveat), "Waits for memory are " + report.memory + "."};
  const std::vector<std::string> onTimings = measurementFootnotes(report);
  summary.footnotes.insert(summary.footnotes.begin(), onTimings.begin(), onTimings.end());
  for (const FunctionReport &function : report.functions)
    for (const Baseline &baseline : function.baselines)
      if (baseline.side && !llvm::is_contained(summary.footnotes, baseline.description))
        summary.footnotes.push_back(baseline.description);
  addInventory(report, summary);
  for (const ModuleChange &change : report.moduleChanges)
    summary.moduleChanges.push_back("Outside the functions" +
                                    (report.isReplay ? "" : ", on line " + std::to_string(change.line)) +
                                    ", " + change.describe() + ".");
  if (const auto count = std::ssize(report.moduleChanges); count > 0 && !report.failure)
    summary.sentence +=
        (summary.sentence.empty()
             ? "No function changed, but " + counted(count, "op") + " outside the functions did."
             : " " + counted(count, "op") + " outside the functions changed too.");
  summary.untouched = summary.sentence.empty() && (report.edits.empty() || !report.beforeTool.empty());
  if (summary.sentence.empty())
    summary.sentence =
        summary.untouched ? "No function changed." : "The file changed, but none of its functions.";
  if (report.isReplay && !report.failure)
    summary.sentence += " Of " + counted(std::ssize(report.steps) + std::ssize(report.idleSteps), "dump") +
                        " after the first, " + withCommas(std::ssize(report.steps)) + " changed something.";
  else
    for (const Step &step : report.idleSteps)
      summary.idleSteps.push_back(llvm::formatv("Step {0}, {1}, changed nothing.", step.number, step.spec));
  if (!report.beforeTool.empty() && report.otherFile.empty())
    summary.inventory.push_back("Before is what " + report.beforeTool +
                                " makes of the input, and after is what " + toolName(report) + " does.");
  for (const auto adviceOn : {fastMathAdvice, foldedWeightsAdvice})
    if (const std::string advice = isProfile(report) ? "" : adviceOn(report); !advice.empty())
      summary.inventory.push_back(withOptionNames(advice));
  if (report.textLoss)
    summary.inventory.push_back(capitalized(*report.textLoss) + ".");
  for (const Diagnostic &diagnostic : report.diagnostics)
    if (diagnostic.severity != Severity::Note)
      summary.problems.push_back(llvm::formatv("{0}:{1}:{2}: {3}", diagnostic.file, diagnostic.range.line,
                                               diagnostic.range.column, diagnostic.message));
  if (!isProfile(report))
    for (const Site *site : sitesLeftAlone(report))
      summary.refusals.push_back(llvm::formatv("{0} left {1} at line {2} of {3} alone: {4}", site->transform,
                                               site->op, site->line, nameOf(site->function, site->functionId),
                                               reasonOf(*site, report.cpu)));
  return summary;
}

} // namespace loupe::view

#include "viz/page/Summary.h"

#include "report/Phrases.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

namespace loupe::viz {
namespace {

std::string fromTo(int64_t before, int64_t after) { return withCommas(before) + " → " + withCommas(after); }

/// "8.5× fewer", "12% more" or "No change".
std::string amountChange(int64_t before, int64_t after) {
  const std::string change = cycleChange(before, after);
  return before == after ? "No change" : change.substr(0, change.rfind(" cycles"));
}

Tone toneOf(Trend trend) {
  return trend == Trend::Better ? Tone::Good : trend == Trend::Worse ? Tone::Bad : Tone::Neutral;
}

int64_t sumOver(const Report &report, llvm::function_ref<int64_t(const FunctionReport &)> figure) {
  int64_t total = 0;
  for (const FunctionReport &function : report.functions)
    total += figure(function);
  return total;
}

int64_t countVerdict(const Report &report, Verdict verdict) {
  return sumOver(report, [&](const FunctionReport &function) { return function.check.verdict == verdict; });
}

/// Against each function as written.
int64_t countTrend(const Report &report, Trend trend) {
  return sumOver(report, [&](const FunctionReport &function) {
    return function.before.cost && function.after.cost &&
           trendOf(function.before.cost->cycles, function.after.cost->cycles) == trend;
  });
}

/// "2 cheaper, 1 dearer", without the counts that are 0.
std::string tally(std::initializer_list<std::pair<int64_t, const char *>> counts) {
  std::vector<std::string> parts;
  for (const auto &[count, word] : counts)
    if (count > 0)
      parts.push_back(withCommas(count) + " " + word);
  return llvm::join(parts, ", ");
}

Figure transposeFigure(const Report &report) {
  auto transposes = [](const SideReport &side) {
    const auto found = side.ops.find("vector.transpose");
    return found == side.ops.end() ? 0 : found->second;
  };
  const int64_t removed = sumOver(report, [](const auto &function) { return function.removedTransposes; });
  const int64_t avoided = sumOver(report, [](const auto &function) {
    return transposeChange(function).ends_with("avoided") ? function.removedTransposes : 0;
  });
  const int64_t before = sumOver(report, [&](const auto &function) {
    return std::max(transposes(function.before), function.stock ? transposes(*function.stock) : 0);
  });
  const int64_t after = sumOver(report, [&](const auto &function) { return transposes(function.after); });
  Figure figure{"Transposes", tally({{removed - avoided, "removed"}, {avoided, "avoided"}}),
                avoided > 0 ? withCommas(before) + " in stock, " + withCommas(after) + " after"
                            : fromTo(before, after),
                Tone::Good};
  if (removed == 0) {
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
  if (const FunctionReport &first = report.functions.front(); report.functions.size() == 1 && first.stock)
    figure.note += "; stock has " + withCommas(opCount(*first.stock));
  return figure;
}

Summary summarizeOne(const Report &report, const FunctionReport &function) {
  Summary summary;
  summary.figures.push_back(checkFigure(report, function.check));
  for (const Comparison &comparison : function.comparisons)
    summary.figures.push_back(cycleFigure(report, function, comparison.base));
  if (function.before.multiplications && function.after.multiplications) {
    const int64_t before = *function.before.multiplications;
    const int64_t after = *function.after.multiplications;
    summary.figures.push_back({"Multiplications", amountChange(before, after), fromTo(before, after),
                               toneOf(trendOf(before, after))});
  }

  std::string effect = "takes " + costChange(function);
  if (costChange(function).empty())
    effect =
        "goes from " + withCommas(opCount(function.before)) + " to " + counted(opCount(function.after), "op");
  if (function.removedTransposes > 0)
    effect += ", with " + transposeChange(function);
  const std::string name = "@" + function.name;
  if (function.check.verdict == Verdict::Different)
    summary.sentence = name + " gives DIFFERENT results. It " + effect + ".";
  else if (function.check.verdict == Verdict::Same)
    summary.sentence = name + " " + effect + ". Its results are the same.";
  else
    summary.sentence = name + " " + effect + ". Its results " +
                       (isPending(report, Stage::Check) ? "are being checked." : "were not checked.");
  return summary;
}

/// Cycles are not added up, as one function may call another, or never run at all.
Summary summarizeMany(const Report &report) {
  const auto total = static_cast<int64_t>(report.functions.size());
  const int64_t same = countVerdict(report, Verdict::Same);
  const int64_t different = countVerdict(report, Verdict::Different);
  const int64_t unchecked = total - same - different;
  const std::string &firstDetail = report.functions.front().check.detail;
  const bool oneReason =
      llvm::all_of(report.functions, [&](const auto &each) { return each.check.detail == firstDetail; });
  Figure check{"Results", "Same",
               tally({{different, "different"}, {same, "same"}, {unchecked, "not checked"}}), Tone::Good};
  if (different > 0)
    check = {check.label, "DIFFERENT", check.note, Tone::Bad};
  else if (same == 0 || isPending(report, Stage::Check))
    check = checkFigure(report, {Verdict::Unchecked, oneReason ? firstDetail : check.note});
  else if (unchecked > 0)
    check = {check.label, "Partly checked", check.note, Tone::Unknown};

  const int64_t cheaper = countTrend(report, Trend::Better);
  const int64_t dearer = countTrend(report, Trend::Worse);
  const int64_t equal = countTrend(report, Trend::Same);
  const int64_t unknown = total - cheaper - dearer - equal;
  const std::string trends = tally(
      {{cheaper, "cheaper"}, {dearer, "dearer"}, {equal, "at the same cost"}, {unknown, "with no estimate"}});
  Figure cycles{"Cycles against as written", tally({{cheaper, "cheaper"}, {dearer, "dearer"}}),
                "of " + counted(total, "function") + " on " + report.cpu,
                dearer > 0    ? Tone::Bad
                : cheaper > 0 ? Tone::Good
                              : Tone::Neutral};
  if (unknown == total)
    cycles = cycleFigure(report, report.functions.front(), Side::Before);
  else if (cycles.value.empty())
    cycles.value = withCommas(equal) + " the same";

  std::string sentence =
      counted(total, "function") + " changed" + (unknown == total ? "" : ": " + trends) + ".";
  if (different > 0)
    sentence = counted(different, "function") + (different == 1 ? " gives" : " give") +
               " DIFFERENT results. " + sentence;
  else if (same == total)
    sentence += " All give the same results.";
  else if (isPending(report, Stage::Check))
    sentence += " Their results are being checked.";
  else if (same == 0)
    sentence += " Their results were not checked.";
  else
    sentence += " The results of " + withCommas(unchecked) + " were not checked; the others' are the same.";
  return {sentence, {check, cycles}};
}

} // namespace

std::string subjectOf(const Report &report) {
  return report.otherFile.empty() ? report.file : report.file + " → " + report.otherFile;
}

bool isPending(const Report &report, Stage stage) { return llvm::is_contained(report.pending, stage); }

std::string validUtf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

Figure checkFigure(const Report &report, const Check &check) {
  if (check.verdict == Verdict::Same)
    return {"Results", "Same", check.detail, Tone::Good};
  if (check.verdict == Verdict::Different)
    return {"Results", "DIFFERENT", check.detail, Tone::Bad};
  if (isPending(report, Stage::Check))
    return {"Results", "Checking…", "", Tone::Busy};
  return {"Results", "Not checked", check.detail, Tone::Unknown};
}

Figure cycleFigure(const Report &report, const FunctionReport &function, Side base) {
  const std::string label =
      function.stock ? "Cycles against " + std::string(sideLabel(function, base)) : "Cycles";
  const SideReport &before = function.side(base);
  const SideReport &after = function.after;
  if (!before.cost || !after.cost) {
    if (isPending(report, Stage::Cost))
      return {label, "Estimating…", "", Tone::Busy};
    return {label, "No estimate", (before.cost ? after : before).costError, Tone::Unknown};
  }

  return {label, amountChange(before.cost->cycles, after.cost->cycles),
          fromTo(before.cost->cycles, after.cost->cycles) + " on " + report.cpu,
          toneOf(trendOf(before.cost->cycles, after.cost->cycles))};
}

Summary summarize(const Report &report) {
  Summary summary;
  if (report.failure) {
    summary.sentence = "No answer: " + report.failure->message;
  } else if (report.functions.empty()) {
    summary.sentence = isPending(report, Stage::Edit) ? "Working…" : "No function changed.";
  } else {
    summary =
        report.functions.size() == 1 ? summarizeOne(report, report.functions.front()) : summarizeMany(report);
    summary.figures.push_back(transposeFigure(report));
    summary.figures.push_back(opFigure(report));
    // A gain is none where the results are wrong.
    if (countVerdict(report, Verdict::Different) > 0)
      for (Figure &figure : summary.figures)
        figure.tone = figure.tone == Tone::Good ? Tone::Neutral : figure.tone;
  }
  if (llvm::any_of(report.functions, [](const auto &each) { return each.before.cost || each.after.cost; }))
    summary.footnotes.emplace_back(estimateCaveat);
  if (llvm::any_of(report.functions, [](const auto &each) { return each.stock.has_value(); }))
    summary.footnotes.emplace_back("Stock is the pooling as MLIR's own vectorizer writes it.");
  for (const Diagnostic &diagnostic : report.diagnostics)
    if (diagnostic.severity != Severity::Note)
      summary.problems.push_back(llvm::formatv("{0}:{1}:{2}: {3}", diagnostic.file, diagnostic.range.line,
                                               diagnostic.range.column, diagnostic.message));
  for (const Site &site : report.sites)
    if (!site.applies)
      summary.refusals.push_back(llvm::formatv("{0} left {1} at line {2} of @{3} alone: {4}", site.transform,
                                               site.op, site.line, site.function, site.reason.value_or("")));
  return summary;
}

} // namespace loupe::viz

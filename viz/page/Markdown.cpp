#include "viz/page/Markdown.h"

#include "report/Phrases.h"
#include "viz/page/MarkdownText.h"
#include "viz/page/Stops.h"

#include <llvm/ADT/StringExtras.h>

namespace loupe::viz {
namespace {

using namespace markdown;

// Bytes are counted, which are never fewer than characters. No one list or table may crowd out the rest.
constexpr size_t listBytes = 4'000;
constexpr size_t functionTableBytes = 16'000;
constexpr size_t leastDiffBytes = 1'000;
constexpr size_t closingBytes = 500;

std::string openingOf(const Report &report, const std::vector<Stop> &stops) {
  const Summary summary = summarize(report);
  std::string text = "### MLIR Loupe: " + code(subjectOf(report)) + "\n\n";
  // In one piece, so that the name stays one run of text.
  const auto [before, after] =
      report.functions.size() == 1
          ? llvm::StringRef(summary.sentence).split("@" + report.functions.front().name)
          : std::pair<llvm::StringRef, llvm::StringRef>(summary.sentence, "");
  text += prose(before) + (after.empty() ? "" : code("@" + report.functions.front().name) + prose(after)) +
          "\n\n";

  std::vector<std::string> figures;
  figures.reserve(summary.figures.size());
  for (const Figure &figure : summary.figures)
    figures.push_back(figure.label + ": " + toned(figure.value, figure.tone) +
                      (figure.note.empty() ? "" : " (" + prose(figure.note) + ")"));
  text += list(figures, listBytes);
  if (!summary.footnotes.empty())
    text += "<sub>" + llvm::join(summary.footnotes, " ") + "</sub>\n\n";
  if (report.functions.size() > 1)
    text += table(functionTable(report), functionTableBytes);

  auto sentences = [](const std::vector<std::string> &items) {
    return list(llvm::to_vector(llvm::map_range(items, prose)), listBytes);
  };
  if (!summary.problems.empty())
    text += "**Problems in the input**\n\n" + sentences(summary.problems);

  std::vector<std::string> steps;
  for (const Stop &stop : stops)
    if (!stop.spec.empty())
      steps.push_back(code(stop.spec) + " matched " + prose(stop.matched + " " + stop.rewritten) +
                      (report.steps.size() > 1 ? " Cost: " + prose(stop.cost) : ""));
  if (steps.size() > 3)
    text += folded(counted(static_cast<int64_t>(steps.size()), "step"), list(steps, listBytes));
  else if (!steps.empty())
    text += "**Steps**\n\n" + list(steps, listBytes);
  if (!summary.refusals.empty())
    text += folded(counted(static_cast<int64_t>(summary.refusals.size()), "site") + " left alone",
                   sentences(summary.refusals));
  return text;
}

std::string sectionOf(const Report &report, const FunctionReport &function) {
  std::string text;
  if (report.functions.size() > 1)
    text += "#### " + code("@" + function.name) + "\n\n" + prose(checkSentence(function.check)) + "\n\n";
  if (!function.check.input.empty())
    text += "The results differ on " + code(function.check.input) + "\n\n";
  text += table(costTable(function), listBytes);
  if (!function.stockError.empty())
    text += "No stock side: " + prose(function.stockError) + "\n\n";
  if (!function.variants.empty())
    text += "Cycles of each variant:\n\n" + table(variantTable(function), listBytes);
  if (const std::vector<std::string> assumptions = assumptionsOf(function); !assumptions.empty())
    text += folded("Assumptions", list(llvm::to_vector(llvm::map_range(assumptions, prose)), listBytes));
  return text + folded("Op counts", table(opTable(function), listBytes));
}

std::string foldedDiff(const FunctionReport &function, size_t bytes) {
  const Comparison &comparison = writtenComparison(function);
  std::vector<std::string> lines;
  for (const DiffLine &line : comparison.diff) {
    if (line.kind == DiffKind::Skipped)
      lines.push_back("@@ " + line.text + " @@");
    else
      lines.push_back((line.kind == DiffKind::Added     ? "+"
                       : line.kind == DiffKind::Removed ? "-"
                                                        : " ") +
                      line.text);
  }
  const std::string title = "Diff: " + opChanges(comparison);
  return folded(title, fenced("diff", lines, bytes - folded(title, "").size()));
}

} // namespace

std::string writeMarkdown(const Report &report) {
  std::string text = openingOf(report, stopsOf(report));

  // Where not all fit, a function that went wrong must not be the one that is left out.
  auto functions = llvm::to_vector(llvm::make_pointer_range(report.functions));
  std::ranges::stable_partition(functions,
                                [](auto *each) { return each->check.verdict == Verdict::Different; });
  size_t room = markdownCharacters - closingBytes - text.size();
  std::vector<std::string> sections;
  for (const FunctionReport *function : functions) {
    std::string section = sectionOf(report, *function);
    if (section.size() + (sections.size() + 1) * leastDiffBytes > room)
      break;
    room -= section.size();
    sections.push_back(std::move(section));
  }
  for (const auto &[index, section] : llvm::enumerate(sections)) {
    const std::string diff = foldedDiff(*functions[index], room / (sections.size() - index));
    room -= diff.size();
    text += section + diff;
  }

  if (const size_t rest = functions.size() - sections.size(); rest > 0)
    text += "The details of " + counted(static_cast<int64_t>(rest), "more function") +
            " are left out for length.\n\n";
  return text;
}

} // namespace loupe::viz

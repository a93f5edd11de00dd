#include "viz/page/Markdown.h"

#include "support/text/Numbers.h"
#include "viz/page/MarkdownText.h"

#include <llvm/ADT/StringExtras.h>

namespace loupe::viz {
namespace {

using namespace markdown;
using namespace view;

// Bytes are counted, which are never fewer than characters. No one list or table may crowd out the rest.
constexpr size_t listBytes = 4'000;
constexpr size_t functionTableBytes = 16'000;
constexpr size_t leastDiffBytes = 1'000;
constexpr size_t closingBytes = 500;

std::string sentenceList(const std::vector<std::string> &items) {
  return list(llvm::to_vector(llvm::map_range(items, prose)), listBytes);
}

std::string openingOf(const ReportView &report) {
  const Summary &summary = report.summary;
  std::string text = "### MLIR Loupe: " + code(report.title) + "\n\n" + code(summary.subject) +
                     prose(summary.sentence.substr(summary.subject.size())) + "\n\n";

  std::vector<std::string> figures;
  figures.reserve(summary.figures.size());
  for (const Figure &figure : summary.figures)
    figures.push_back(figure.label + ": " + toned(figure.value, figure.tone) +
                      (figure.note.empty() ? "" : " (" + prose(figure.note) + ")"));
  text += list(figures, listBytes);
  if (!summary.footnotes.empty())
    text += "<sub>" + llvm::join(llvm::map_range(summary.footnotes, prose), " ") + "</sub>\n\n";
  if (report.functions.size() > 1)
    text += table(report.functionTable, functionTableBytes);
  text += sentenceList(summary.moduleChanges) + sentenceList(summary.inventory);

  if (!summary.problems.empty())
    text += "**Problems in the input**\n\n" + sentenceList(summary.problems);

  if (!report.passes.steps.empty())
    text += table(report.passes.table, functionTableBytes);
  std::vector<std::string> steps;
  std::vector<std::string> sites;
  for (const WalkthroughStep &step : report.walkthrough) {
    if (step.spec.empty() || report.source.isReplay)
      continue;
    steps.push_back(code(step.spec) + " matched " + prose(step.matched + " " + step.rewritten) +
                    (report.source.steps.size() > 1 ? " Cost: " + prose(step.cost) : ""));
    for (const SiteNote &site : step.sites)
      sites.push_back("Line " + std::to_string(site.line) + ", " +
                      (site.layer && !site.layer->label.empty() ? code(site.layer->label) + ", " : "") +
                      code(step.spec) + ": " +
                      prose((site.gain.text.empty() ? "" : site.gain.text + ". ") + site.sentences));
  }
  if (steps.size() > 3)
    text += folded(counted(static_cast<int64_t>(steps.size()), "step"), list(steps, listBytes));
  else if (!steps.empty())
    text += "**Steps**\n\n" + list(steps, listBytes);
  if (!sites.empty())
    text += folded(counted(std::ssize(sites), "site"), list(sites, listBytes));
  text += sentenceList(summary.idleSteps);
  if (!summary.refusals.empty())
    text += folded(counted(static_cast<int64_t>(summary.refusals.size()), "site") + " left alone",
                   sentenceList(summary.refusals));
  return text;
}

std::string sectionOf(const ReportView &report, const FunctionView &function) {
  std::string text;
  if (report.functions.size() > 1)
    text += "#### " + code(function.name) + "\n\n" +
            (function.report->profiled ? prose(function.headline.text)
                                       : signOf(function.check.tone) + prose(function.check.text)) +
            "\n\n";
  text += sentenceList(function.measurements) + sentenceList(function.causes);
  if (function.report->profiled)
    return text + table(function.layers, functionTableBytes) + table(function.kinds, listBytes) +
           sentenceList(function.missingCosts) + sentenceList(function.assumptions);
  if (ownGainOf(*function.report) || (function.report->isModel && function.report->board)) {
    Table changed = function.layers;
    changed.rows.resize(function.changedLayers);
    text += table(changed, listBytes);
  }
  if (const std::string &input = function.report->check.input; !input.empty())
    text += "The results differ on " + code(input) + "\n\n";
  if (const std::string &command = function.report->check.command; !command.empty())
    text += "To repeat it: " + code(command) + "\n\n";
  text += sentenceList(function.uses) + table(function.figuresBySide, listBytes) +
          sentenceList(function.missingBaselines);
  if (!function.variants.rows.empty())
    text += "Cycles of each variant:\n\n" + table(function.variants, listBytes);
  if (!function.assumptions.empty())
    text += folded("Assumptions", sentenceList(function.assumptions));
  return text + folded("Op counts", table(function.ops, listBytes));
}

std::string foldedDiff(const FunctionView &function, size_t bytes) {
  if (function.report->profiled)
    return "";
  const Comparison &comparison = function.report->written();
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

std::string writeMarkdown(const ReportView &report) {
  std::string text = openingOf(report);

  // Where not all fit, a function that went wrong must not be the one that is left out.
  auto functions = llvm::to_vector(llvm::make_pointer_range(report.functions));
  std::ranges::stable_partition(functions,
                                [](auto *each) { return each->report->check.verdict == Verdict::Different; });
  size_t room = markdownCharacters - closingBytes - text.size();
  std::vector<std::string> sections;
  for (const FunctionView *function : functions) {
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

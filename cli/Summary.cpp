#include "cli/Summary.h"

#include "cli/Tables.h"
#include "report/EnumNames.h"
#include "support/text/Numbers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace loupe::cli {
namespace {

using Rows = std::vector<std::vector<Styled>>;

/// Without `--all`, a list gets this many lines.
constexpr size_t mostLines = 12;

bool isShort(const view::FunctionView &function, bool all) {
  return !all && !function.layersCaption.empty() && function.report->before.layers.size() > mostLayersInFull;
}

Styled styled(const view::Toned &words) { return {words.text, styleOf(words.tone)}; }

void printCountOfRest(llvm::raw_ostream &out, int64_t lines, bool all) {
  if (const int64_t rest = lines - int64_t{mostLines}; !all && rest > 0)
    out << "  … and " << withCommas(rest) << " more, which --all prints\n";
}

void printLines(llvm::raw_ostream &out, llvm::ArrayRef<std::string> lines, bool all,
                Style style = Style::Plain) {
  for (const std::string &line : all ? lines : lines.take_front(mostLines))
    out << "  " << Styled{line, style} << '\n';
  printCountOfRest(out, std::ssize(lines), all);
}

void printChange(llvm::raw_ostream &out, const std::string &sentence, const std::string &before,
                 const std::string &after) {
  out << "  " << Styled{sentence} << '\n';
  if (!before.empty())
    out << "    " << Styled{"- " + before, Style::Faint} << '\n';
  if (!after.empty())
    out << "    " << Styled{"+ " + after, Style::Faint} << '\n';
}

/// Returns ", changed through @g" for a function whose own text is unchanged.
std::string changedThrough(const FunctionReport &function) {
  if (function.edited)
    return "";
  const auto names = llvm::map_range(function.changedUses, std::mem_fn(&ChangedUse::name));
  return ", changed through " + (names.empty() ? "a dependency" : view::listed({names.begin(), names.end()}));
}

void printFunction(llvm::raw_ostream &out, const view::FunctionView &function, const Wanted &wanted,
                   bool all) {
  const FunctionReport &report = *function.report;
  out << Styled{function.name, Style::Strong} << Styled{changedThrough(report) + ": "}
      << styled(function.headline) << '\n';
  if (!function.subtitle.empty())
    printLines(out, function.subtitle, all);
  const bool hasLayers = report.isModel && (wanted.cost || report.board) && function.changedLayers > 0;
  if (!isShort(function, all) || function.rewrites.size() == 1)
    printLines(out, function.rewrites, all);
  if (!isShort(function, all))
    printLines(out, function.causes, all);
  printLines(out, function.warnings, all, Style::Warning);
  for (const auto &[sentence, use] : llvm::zip_equal(function.uses, report.changedUses))
    printChange(out, sentence, use.before, use.after);
  out << "  " << styled(function.check) << '\n';
  printLines(out, function.measurements, all);
  for (llvm::StringRef line : llvm::split(report.check.input, '\n'))
    if (!line.empty())
      out << "    " << Styled{line.str()} << '\n';
  if (!report.check.command.empty())
    out << "    To repeat it: " << Styled{report.check.command} << '\n';
  out << '\n';
  if (isShort(function, all) && hasLayers) {
    printLargestChanges(out, function);
    printSlowestLayers(out << '\n', function);
  } else if (!isShort(function, all)) {
    if (hasLayers) {
      printLayersInFull(out, function, all ? function.layerRows.size() : function.changedLayers);
      out << '\n';
    }
    printFigures(out, function);
  }
  if (!function.variants.rows.empty())
    printVariants(out, function.variants);

  std::vector<std::string> notes = function.missingBaselines;
  if (wanted.cost)
    llvm::append_range(notes, llvm::concat<const std::string>(function.missingCosts, function.assumptions));
  if (wanted.graphs && !report.comparisons.front().graph)
    notes.push_back("No graph: " + report.comparisons.front().graphError);
  out << (notes.empty() ? "" : "\n");
  printLines(out, notes, all, Style::Faint);
  out << '\n';
}

void printFootnotes(llvm::raw_ostream &out, const view::ReportView &report, bool all) {
  const auto isCut = [&](const view::FunctionView &it) { return isShort(it, all); };
  for (const std::string &footnote : report.summary.footnotes)
    if (llvm::any_of(report.functions, [&](const view::FunctionView &it) { return !isCut(it); }) ||
        llvm::none_of(report.functions, [&](const view::FunctionView &it) {
          return llvm::is_contained(it.baselines, footnote);
        }))
      out << Styled{footnote, Style::Faint} << '\n';
  if (llvm::any_of(report.functions, isCut))
    out << Styled{"--all prints every layer and site, and --html shows them in a page.", Style::Faint}
        << '\n';
}

std::string timeOf(const Cost &cost, const Report &report) {
  return report.clock ? ", " + view::millisecondsOf(cost.cycles, report.clock) + " ms" : "";
}

void printSites(llvm::raw_ostream &out, const Report &report) {
  if (report.sites.empty()) {
    out << "No sites in " << Styled{report.file} << ".\n";
    return;
  }
  Rows rows = {{}};
  for (const char *title : {"Line", "Function", "Transform", "Op", "Applies"})
    rows[0].push_back({title, Style::Strong});
  for (const Site &site : report.sites)
    rows.push_back({{std::to_string(site.line)},
                    {view::nameOf(site.function, site.functionId)},
                    {site.transform},
                    {site.op},
                    site.applies ? Styled{"yes", Style::Good}
                                 : Styled{"no: " + site.reason.value_or(""), Style::Faint}});
  printTable(out, rows, std::vector(rows[0].size(), true));
}

void printRunLines(llvm::raw_ostream &out, const Report &report) {
  Rows rows = {{{"Line", Style::Strong}, {"Flag", Style::Strong}, {"Command", Style::Strong}}};
  for (const SuggestedStep &suggested : report.offers)
    if (suggested.step.kind == StepKind::RunLine)
      rows.push_back({{std::to_string(suggested.range.line)},
                      {flagOf(suggested.step.kind) + (" " + suggested.step.name)},
                      suggested.reason
                          ? Styled{suggested.title + " can't be taken: " + *suggested.reason, Style::Faint}
                          : Styled{suggested.title}});
  if (rows.size() > 1)
    printTable(out << '\n', rows, std::vector(rows[0].size(), true));
}

} // namespace

void printListing(llvm::raw_ostream &out, const Report &report) {
  printSites(out, report);
  printRunLines(out, report);
}

void printProfile(llvm::raw_ostream &out, const view::ReportView &report, bool all) {
  if (report.functions.empty())
    out << "No function in " << Styled{report.title} << " has a body.\n";
  for (const view::FunctionView &function : report.functions) {
    const std::optional<Cost> &cost = function.report->before.cost;
    out << Styled{function.name, Style::Strong} << ": "
        << (cost && !view::isMeasured(*function.report)
                ? counted(cost->cycles, "cycle") + timeOf(*cost, report.source) + ". "
                : "")
        << styled(function.headline) << '\n';
    if (!function.subtitle.empty())
      printLines(out, function.subtitle, all);
    printLines(out, llvm::ArrayRef(function.causes).take_front(isShort(function, all) ? 1 : SIZE_MAX), all);
    printLines(out, function.measurements, all);
    out << '\n';
    if (isShort(function, all))
      printSlowestLayers(out, function);
    else
      printLayersInFull(out, function, function.layerRows.size());
    if (function.kinds.rows.size() > 1 && !isShort(function, all))
      printRows(out << '\n', function.kinds);
    printLines(out, function.missingCosts, all, Style::Warning);
    printLines(out, function.assumptions, all, Style::Faint);
    out << '\n';
  }
}

void printAdvice(llvm::raw_ostream &out, const view::ReportView &report, bool all) {
  for (const view::FunctionView &function : report.functions) {
    if (llvm::none_of(function.layerRows,
                      [](const view::LayerRow &it) { return it.site || !it.candidates.empty(); }))
      continue;
    const auto [saved, layers] = view::totalSavingOf(function.layerRows);
    out << Styled{layers == 0
                      ? "No transform is known to help " + function.name + "."
                      : "Transforms would save " + view::percentOf(saved, function.sides.front().rows.total) +
                            " of " + function.name + "'s cycles, in " + counted(layers, "layer") + ".",
                  Style::Strong}
        << '\n';
    printCandidates(out, function, !isShort(function, all));
    out << '\n';
  }
  printFootnotes(out, report, all);
}

void printSummary(llvm::raw_ostream &out, const view::ReportView &report, const Request &request, bool all) {
  const view::Summary &summary = report.summary;
  if (const view::Table &passes = report.passes.table; !passes.rows.empty()) {
    printRows(out, passes,
              request.wanted.cost ? std::vector<std::string_view>()
                                  : std::vector<std::string_view>{"cycles", "change"});
    out << '\n';
  }
  std::set<FunctionId> shortened;
  for (const view::FunctionView &function : report.functions) {
    printFunction(out, function, request.wanted, all);
    if (isShort(function, all))
      shortened.insert(function.report->id);
  }
  if (report.functions.empty())
    out << Styled{!summary.untouched || request.verb == Verb::Replay          ? summary.sentence
                  : request.verb == Verb::Diff || !request.beforeTool.empty() ? "No function differs."
                                                                              : "Nothing applied."}
        << '\n';
  const llvm::ArrayRef<std::string> outside = summary.moduleChanges;
  for (const auto &[sentence, change] :
       llvm::zip(all ? outside : outside.take_front(mostLines), report.source.moduleChanges))
    printChange(out, sentence, change.before, change.after);
  printCountOfRest(out, std::ssize(outside), all);
  for (const std::string &line : llvm::concat<const std::string>(summary.idleSteps, summary.inventory))
    out << Styled{line} << '\n';

  std::vector<std::string> declined;
  int64_t unlisted = 0;
  for (const Site *site : view::sitesLeftAlone(report.source))
    if (shortened.contains(site->functionId))
      ++unlisted;
    else
      declined.push_back(llvm::formatv("Line {0}, {1}: {2}", site->line, site->transform,
                                       view::reasonOf(*site, report.source.cpu)));
  if (unlisted > 0)
    out << "Not applied at " << counted(unlisted, "site") << ".\n";
  if (!declined.empty())
    out << Styled{"Not applied:", Style::Strong} << '\n';
  printLines(out, declined, all);
  printFootnotes(out, report, all);
}

void printDiagnostics(llvm::raw_ostream &out, const Report &report, const Request &request) {
  constexpr int64_t reach = 100;
  for (const Diagnostic &diagnostic : report.diagnostics) {
    const Range &range = diagnostic.range;
    out << Styled{llvm::formatv("{0}:{1}:{2}: ", diagnostic.file, range.line, range.column), Style::Strong}
        << Styled{std::string(nameOf(diagnostic.severity)) + ": ",
                  diagnostic.severity == Severity::Error ? Style::Bad : Style::Warning}
        << Styled{diagnostic.message} << '\n';
    const llvm::StringRef text = diagnostic.file != report.file ? request.other.bytes
                                 : report.decodedText           ? *report.decodedText
                                                                : request.input.bytes;
    if (diagnostic.severity != Severity::Error || range.begin > std::ssize(text))
      continue;
    std::string before =
        text.slice(range.begin - std::min<int64_t>(range.column - 1, reach), range.begin).str();
    std::string after = text.slice(range.begin, endOfLine(text, range.begin)).take_front(reach).rtrim().str();
    for (std::string *piece : {&before, &after})
      std::ranges::replace(*piece, '\t', ' ');
    printTable(out, {{{before + after}}, {{std::string(widthOf({before}), ' ') + "^", Style::Good}}});
  }
}

} // namespace loupe::cli

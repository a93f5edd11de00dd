#include "cli/Summary.h"

#include "cli/Terminal.h"
#include "report/EnumNames.h"
#include "support/text/Numbers.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace loupe::cli {
namespace {

using Rows = std::vector<std::vector<Styled>>;

/// The terminal cuts long lists short. The JSON has every entry.
constexpr size_t mostLines = 12;
constexpr size_t mostLayers = 12;

Style styleOf(view::Tone tone) {
  constexpr std::array styles = {Style::Plain,   Style::Faint,   Style::Good, Style::Bad,
                                 Style::Warning, Style::Warning, Style::Faint};
  return styles[static_cast<size_t>(tone)];
}

Styled styled(const view::Toned &words) { return {words.text, styleOf(words.tone)}; }

void printLines(llvm::raw_ostream &out, const std::vector<std::string> &lines, Style style = Style::Plain) {
  for (const std::string &line : llvm::ArrayRef(lines).take_front(mostLines))
    out << "  " << Styled{line, style} << '\n';
  if (lines.size() > mostLines)
    out << "  … and " << withCommas(std::ssize(lines) - int64_t{mostLines}) << " more\n";
}

void printFigures(llvm::raw_ostream &out, const view::FunctionView &function) {
  Rows rows = {{}};
  for (const view::Column &column : function.figures.columns)
    rows[0].push_back({column.title, Style::Strong});
  const auto addRow = [&](const std::vector<view::Cell> &cells, const Styled &label) {
    std::vector<Styled> &row = rows.emplace_back(1, label);
    for (const view::Cell &cell : llvm::drop_begin(cells))
      row.push_back({cell.text, styleOf(cell.tone)});
  };
  for (const std::vector<view::Cell> &cells : function.figures.rows)
    if (llvm::any_of(cells, [](const view::Cell &cell) { return cell.number.has_value(); }))
      addRow(cells, {cells.front().text, Style::Strong});
  for (const std::vector<view::Cell> &cells :
       llvm::ArrayRef(function.ops.rows).take_front(function.changedOps))
    addRow(cells, {"  " + cells.front().text});
  printTable(out, rows);
}

void printVariants(llvm::raw_ostream &out, const view::Table &variants) {
  Rows rows = {{{"Cycles by variant (* fewest)", Style::Strong}}};
  for (const view::Column &column : llvm::drop_begin(variants.columns))
    rows[0].push_back({column.title + "  ", Style::Strong});
  std::vector<std::string> notes;
  for (const std::vector<view::Cell> &cells : variants.rows) {
    std::vector<Styled> &row = rows.emplace_back(1, Styled{cells.front().text});
    for (const view::Cell &cell : llvm::drop_begin(cells)) {
      row.push_back({cell.text + (cell.best ? " *" : "  "), styleOf(cell.tone)});
      if (const std::string note = cells.front().text + ": " + cell.reason;
          !cell.number && !llvm::is_contained(notes, note))
        notes.push_back(note);
    }
  }
  out << '\n';
  printTable(out, rows);
  printLines(out, notes, Style::Faint);
}

/// Prints the first `count` rows, without the columns named in `omitted`, and each of `notes` under its row.
void printRows(llvm::raw_ostream &out, const view::Table &table, size_t count,
               llvm::ArrayRef<std::string_view> omitted = {}, llvm::ArrayRef<std::string> notes = {}) {
  Rows rows(1 + std::min(count, table.rows.size()));
  std::vector<bool> flushLeft;
  // Reasons run long, so they go last.
  auto order = llvm::to_vector(llvm::seq(table.columns.size()));
  std::ranges::stable_partition(order,
                                [&](size_t index) { return table.columns[index].title != "transform"; });
  for (const size_t index : order) {
    const view::Column &column = table.columns[index];
    if (llvm::is_contained(omitted, column.title))
      continue;
    flushLeft.push_back(index == 0 || column.isText);
    rows[0].push_back({column.heading(), Style::Strong});
    for (auto [row, cells] : llvm::zip(llvm::drop_begin(rows), table.rows))
      row.push_back({cells[index].text, styleOf(cells[index].tone)});
  }
  std::vector<Styled> under(1);
  for (const std::string &note : notes)
    under.push_back({note, Style::Faint});
  printTable(out, rows, flushLeft, under);
}

void printLayers(llvm::raw_ostream &out, const view::FunctionView &function, size_t count,
                 std::vector<std::string_view> omitted) {
  // The cause stands under its row, unless the lines above the table have already given it.
  llvm::append_values(omitted, "op", "main cause", "main cause now", view::explanationTitle);
  std::vector<std::string> notes;
  if (function.layerRows.size() > 1)
    for (const view::LayerRow &row : function.layerRows)
      notes.push_back(row.notes.causeSentence());
  printRows(out, function.layers, std::min(count, mostLayers), omitted, notes);
  if (count > mostLayers)
    out << Styled{"… and " + counted(static_cast<int64_t>(count - mostLayers), "more layer") +
                      ". --json and --html have them all.",
                  Style::Faint}
        << '\n';
}

/// Returns ", changed through @g" for a function whose own text is unchanged.
std::string changedThrough(const FunctionReport &function) {
  if (function.edited)
    return "";
  const auto names = llvm::map_range(function.changedUses, std::mem_fn(&ChangedUse::name));
  return ", changed through " + (names.empty() ? "a dependency" : view::listed({names.begin(), names.end()}));
}

void printFunction(llvm::raw_ostream &out, const view::FunctionView &function, const Wanted &wanted) {
  const FunctionReport &report = *function.report;
  out << Styled{function.name, Style::Strong} << Styled{changedThrough(report) + ": "}
      << styled(function.headline) << '\n';
  printLines(out, function.rewrites);
  printLines(out, function.causes);
  for (const std::string &warning : function.warnings)
    out << "  " << Styled{warning, Style::Warning} << '\n';
  for (const auto &[sentence, use] : llvm::zip_equal(function.uses, report.changedUses)) {
    out << "  " << Styled{sentence} << '\n';
    if (!use.before.empty())
      out << "    " << Styled{"- " + use.before, Style::Faint} << '\n';
    if (!use.after.empty())
      out << "    " << Styled{"+ " + use.after, Style::Faint} << '\n';
  }
  out << "  " << styled(function.check) << '\n';
  printLines(out, function.measurements);
  for (llvm::StringRef line : llvm::split(report.check.input, '\n'))
    if (!line.empty())
      out << "    " << Styled{line.str()} << '\n';
  if (!report.check.command.empty())
    out << "    To repeat it: " << Styled{report.check.command} << '\n';
  out << '\n';
  if (report.isModel && (wanted.cost || report.board) && function.changedLayers > 0) {
    printLayers(out, function, function.changedLayers, {"shapes"});
    out << '\n';
  }
  printFigures(out, function);
  if (!function.variants.rows.empty())
    printVariants(out, function.variants);

  std::vector<std::string> notes = function.missingBaselines;
  if (wanted.cost)
    llvm::append_range(notes, llvm::concat<const std::string>(function.missingCosts, function.assumptions));
  if (wanted.graphs && !report.comparisons.front().graph)
    notes.push_back("No graph: " + report.comparisons.front().graphError);
  out << (notes.empty() ? "" : "\n");
  printLines(out, notes, Style::Faint);
  out << '\n';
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

void printProfile(llvm::raw_ostream &out, const view::ReportView &report) {
  if (report.functions.empty())
    out << "No function in " << Styled{report.title} << " has a body.\n";
  for (const view::FunctionView &function : report.functions) {
    const std::optional<Cost> &cost = function.report->before.cost;
    out << Styled{function.name, Style::Strong} << ": "
        << (cost && !view::isMeasured(*function.report)
                ? counted(cost->cycles, "cycle") + timeOf(*cost, report.source) + ". "
                : "")
        << styled(function.headline) << '\n';
    printLines(out, function.causes);
    printLines(out, function.measurements);
    out << '\n';
    printLayers(out, function, function.layerRows.size(), {});
    if (function.kinds.rows.size() > 1) {
      out << '\n';
      printRows(out, function.kinds, function.kinds.rows.size());
    }
    printLines(out, function.missingCosts, Style::Warning);
    printLines(out, function.assumptions, Style::Faint);
    out << '\n';
  }
  for (const std::string &footnote : report.summary.footnotes)
    out << Styled{footnote, Style::Faint} << '\n';
}

void printSummary(llvm::raw_ostream &out, const view::ReportView &report, const Request &request) {
  const view::Summary &summary = report.summary;
  if (const view::Table &passes = report.passes.table; !passes.rows.empty()) {
    printRows(out, passes, passes.rows.size(),
              request.wanted.cost ? std::vector<std::string_view>()
                                  : std::vector<std::string_view>{"cycles", "change"});
    out << '\n';
  }
  for (const view::FunctionView &function : report.functions)
    printFunction(out, function, request.wanted);
  if (report.functions.empty())
    out << Styled{!summary.untouched || request.verb == Verb::Replay          ? summary.sentence
                  : request.verb == Verb::Diff || !request.beforeTool.empty() ? "No function differs."
                                                                              : "Nothing applied."}
        << '\n';
  for (const std::string &line : llvm::concat<const std::string>(summary.idleSteps, summary.inventory))
    out << Styled{line} << '\n';

  std::vector<std::string> declined;
  for (const Site *site : view::sitesLeftAlone(report.source))
    declined.push_back(llvm::formatv("Line {0}, {1}: {2}", site->line, site->transform,
                                     view::reasonOf(*site, report.source.cpu)));
  if (!declined.empty())
    out << Styled{"Not applied:", Style::Strong} << '\n';
  printLines(out, declined);
  for (const std::string &footnote : summary.footnotes)
    out << Styled{footnote, Style::Faint} << '\n';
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

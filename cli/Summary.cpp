#include "cli/Summary.h"

#include "cli/Terminal.h"
#include "report/Json.h"
#include "report/Phrases.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace loupe::cli {
namespace {

using Rows = std::vector<std::vector<Cell>>;

/// The JSON has them all.
constexpr size_t mostLines = 12;

std::vector<Side> sidesOf(const FunctionReport &function) {
  if (function.stock)
    return {Side::Before, Side::Stock, Side::After};
  return {Side::Before, Side::After};
}

Tone toneOf(Trend trend) {
  return trend == Trend::Better ? Tone::Good : trend == Trend::Worse ? Tone::Bad : Tone::Plain;
}

void printLines(llvm::raw_ostream &out, const std::vector<std::string> &lines, Tone tone = Tone::Plain) {
  for (const std::string &line : llvm::ArrayRef(lines).take_front(mostLines))
    out << "  " << Cell{line, tone} << '\n';
  if (lines.size() > mostLines)
    out << "  … and " << withCommas(std::ssize(lines) - int64_t{mostLines}) << " more\n";
}

void printFigures(llvm::raw_ostream &out, const FunctionReport &function) {
  const std::vector<Side> sides = sidesOf(function);
  Rows rows = {{Cell{}}};
  for (Side side : sides)
    rows[0].push_back({std::string(sideLabel(function, side)), Tone::Strong});
  for (Side base : llvm::drop_end(sides))
    rows[0].push_back({!function.stock       ? "change"
                       : base == Side::Stock ? "vs stock"
                                             : "vs written",
                       Tone::Strong});

  using Figure = std::optional<int64_t>;
  auto addRow = [&](const Cell &label, bool fewerIsBetter,
                    llvm::function_ref<Figure(const SideReport &)> figureOf) {
    if (llvm::none_of(sides, [&](Side side) { return figureOf(function.side(side)).has_value(); }))
      return;
    std::vector<Cell> &row = rows.emplace_back(1, label);
    for (Side side : sides) {
      const Figure figure = figureOf(function.side(side));
      row.push_back({figure ? withCommas(*figure) : "–"});
    }
    for (Side base : llvm::drop_end(sides)) {
      const Figure before = figureOf(function.side(base));
      const Figure after = figureOf(function.after);
      row.push_back(before && after ? Cell{signedDelta(*after - *before),
                                           fewerIsBetter ? toneOf(trendOf(*before, *after)) : Tone::Plain}
                                    : Cell{"–"});
    }
  };
  for (auto [label, field] : {std::pair("Cycles", &Cost::cycles),
                              {"Instructions", &Cost::instructions},
                              {"Permutes", &Cost::permutes}})
    addRow({label, Tone::Strong}, true,
           [&](const SideReport &side) { return side.cost ? Figure(*side.cost.*field) : Figure(); });
  addRow({"Multiplications", Tone::Strong}, true,
         [](const SideReport &side) { return side.multiplications; });
  addRow({"Ops", Tone::Strong}, false, opCount);
  for (const OpCountRow &row : opCountRows(function))
    if (row.before != row.after || (function.stock && row.stock != row.after))
      addRow({"  " + row.op}, row.op == "vector.transpose", [&](const SideReport &side) {
        return &side == &function.before ? row.before : &side == &function.after ? row.after : row.stock;
      });
  printTable(out, rows);
}

void printVariants(llvm::raw_ostream &out, const FunctionReport &function) {
  Rows rows = {{{"Cycles by variant (* fewest)", Tone::Strong}}};
  for (const VariantCost &cell : function.variants.front().costs)
    rows[0].push_back({cell.cpu + "  ", Tone::Strong});
  std::vector<std::string> notes;
  for (const VariantRow &variant : function.variants) {
    std::vector<Cell> &row = rows.emplace_back(1, Cell{variant.spec});
    for (const VariantCost &cell : variant.costs) {
      row.push_back({(cell.cycles ? withCommas(*cell.cycles) : "–") + (cell.best ? " *" : "  "),
                     cell.best ? Tone::Good : Tone::Plain});
      if (const std::string note = variant.spec + ": " + cell.error;
          !cell.cycles && !llvm::is_contained(notes, note))
        notes.push_back(note);
    }
  }
  out << '\n';
  printTable(out, rows);
  printLines(out, notes, Tone::Faint);
}

/// Each sentence once, with its sides unless it holds for all.
std::vector<std::string> costNotes(const FunctionReport &function) {
  llvm::MapVector<std::string, std::vector<std::string>, std::map<std::string, unsigned>> notes;
  for (Side side : sidesOf(function)) {
    const SideReport &report = function.side(side);
    for (const std::string &note :
         report.cost ? report.cost->assumptions : std::vector{"No cost: " + report.costError})
      notes[note].emplace_back(sideLabel(function, side));
  }
  std::vector<std::string> lines;
  for (const auto &[note, sides] : notes)
    lines.push_back(sides.size() == sidesOf(function).size() ? note
                                                             : "(" + llvm::join(sides, ", ") + ") " + note);
  return lines;
}

void printFunction(llvm::raw_ostream &out, const Report &report, const FunctionReport &function,
                   const Request &request, const std::vector<std::string> &rewrites) {
  Trend trend = Trend::Better;
  for (const Comparison &comparison : function.comparisons) {
    const std::optional<Cost> &base = function.side(comparison.base).cost;
    trend = std::max(trend, base && function.after.cost ? trendOf(base->cycles, function.after.cost->cycles)
                                                        : Trend::Same);
  }
  out << Cell{"@" + function.name, Tone::Strong} << ": "
      << Cell{headline(function, report.cpu), toneOf(trend)} << '\n';
  printLines(out, rewrites);
  const Verdict verdict = function.check.verdict;
  out << "  "
      << Cell{checkSentence(function.check), verdict == Verdict::Same        ? Tone::Good
                                             : verdict == Verdict::Different ? Tone::Bad
                                                                             : Tone::Warning}
      << '\n';
  for (llvm::StringRef line : llvm::split(function.check.input, '\n'))
    if (!line.empty())
      out << "    " << Cell{line.str()} << '\n';
  out << '\n';
  printFigures(out, function);
  if (!function.variants.empty())
    printVariants(out, function);

  std::vector<std::string> notes = request.wanted.cost ? costNotes(function) : std::vector<std::string>();
  if (!function.stockError.empty())
    notes.push_back("No stock side: " + function.stockError);
  if (request.wanted.graphs && !function.comparisons.front().graph)
    notes.push_back("No graph: " + function.comparisons.front().graphError);
  out << (notes.empty() ? "" : "\n");
  printLines(out, notes, Tone::Faint);
  out << '\n';
}

} // namespace

void printSites(llvm::raw_ostream &out, const Report &report) {
  if (report.sites.empty()) {
    out << "No sites in " << Cell{report.file} << ".\n";
    return;
  }
  Rows rows = {{}};
  for (const char *title : {"Line", "Function", "Transform", "Op", "Applies"})
    rows[0].push_back({title, Tone::Strong});
  for (const Site &site : report.sites)
    rows.push_back(
        {{std::to_string(site.line)},
         {"@" + site.function},
         {site.transform},
         {site.op},
         site.applies ? Cell{"yes", Tone::Good} : Cell{"no: " + site.reason.value_or(""), Tone::Faint}});
  printTable(out, rows, rows[0].size());
}

void printSummary(llvm::raw_ostream &out, const Report &report, const Request &request) {
  // Names repeat across split parts, so a rewrite goes to the last function of its name above it.
  std::map<std::pair<std::string, int>, std::vector<std::string>> rewrites;
  for (const FunctionReport &function : report.functions)
    rewrites[{function.name, function.line}];
  for (const Step &step : report.steps)
    for (const Rewrite &rewrite : step.rewrites)
      if (const auto next = rewrites.upper_bound({rewrite.function, rewrite.line});
          next != rewrites.begin() && std::prev(next)->first.first == rewrite.function)
        std::prev(next)->second.push_back(
            llvm::formatv("Line {0}, {1}: {2}", rewrite.line, step.spec, rewrite.summary));
  for (const FunctionReport &function : report.functions)
    printFunction(out, report, function, request, rewrites[{function.name, function.line}]);

  std::vector<std::string> declined;
  for (const Site &site : report.sites)
    if (!site.applies)
      declined.push_back(
          llvm::formatv("Line {0}, {1}: {2}", site.line, site.transform, site.reason.value_or("")));
  if (report.functions.empty())
    out << (request.verb == Verb::Diff ? "No function differs.\n"
            : report.edits.empty()     ? "Nothing applied.\n"
                                       : "The file changed, but no function that both sides have.\n");
  if (!declined.empty())
    out << Cell{"Not applied:", Tone::Strong} << '\n';
  printLines(out, declined);
  if (llvm::any_of(report.functions,
                   [](const FunctionReport &it) { return it.before.cost || it.after.cost; }))
    out << Cell{std::string(estimateCaveat), Tone::Faint} << '\n';
}

void printDiagnostics(llvm::raw_ostream &out, const Report &report, const Request &request) {
  constexpr int64_t reach = 100;
  for (const Diagnostic &diagnostic : report.diagnostics) {
    const Range &range = diagnostic.range;
    out << Cell{llvm::formatv("{0}:{1}:{2}: ", diagnostic.file, range.line, range.column), Tone::Strong}
        << Cell{std::string(nameOf(diagnostic.severity)) + ": ",
                diagnostic.severity == Severity::Error ? Tone::Bad : Tone::Warning}
        << Cell{diagnostic.message} << '\n';
    const llvm::StringRef text = diagnostic.file != report.file ? request.other.bytes
                                 : report.decodedText           ? *report.decodedText
                                                                : request.input.bytes;
    if (diagnostic.severity != Severity::Error || range.begin > std::ssize(text))
      continue;
    std::string before =
        text.slice(range.begin - std::min<int64_t>(range.column - 1, reach), range.begin).str();
    std::string after = text.substr(range.begin, reach).split('\n').first.rtrim().str();
    for (std::string *piece : {&before, &after})
      std::ranges::replace(*piece, '\t', ' ');
    printTable(out, {{{before + after}}, {{std::string(widthOf({before}), ' ') + "^", Tone::Good}}});
  }
}

std::string assemblyListing(const Report &report) {
  std::string text = "# " + std::string(estimateCaveat) + "\n";
  for (const FunctionReport &function : report.functions)
    for (Side which : sidesOf(function)) {
      const SideReport &side = function.side(which);
      text += llvm::formatv("\n# @{0}, {1}, on {2}: ", printable(function.name), sideLabel(function, which),
                            report.cpu);
      if (!side.cost) {
        text += "no cost: " + printable(side.costError) + "\n";
        continue;
      }
      text +=
          counted(side.cost->cycles, "cycle") + ", " + counted(side.cost->instructions, "instruction") + "\n";
      for (const AssemblyLine &line : side.cost->assembly) {
        const std::string source = line.line > 0 ? ", line " + std::to_string(line.line) : "";
        const bool isInstruction = !line.text.empty() && llvm::isSpace(line.text.front());
        text +=
            isInstruction
                ? llvm::formatv("{0,-44} # ×{1}{2}\n", line.text, withCommas(line.executions), source).str()
                : line.text + "\n";
      }
    }
  return text;
}

} // namespace loupe::cli

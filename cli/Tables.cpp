#include "cli/Tables.h"

#include "support/text/Shorten.h"

#include <llvm/ADT/Sequence.h>

namespace loupe::cli {
namespace {

using Rows = std::vector<std::vector<Styled>>;
using Notes = std::vector<std::vector<Styled>>;

/// With these, two tables of layers and the lines around them fit a screen of 120 columns and 30 lines.
constexpr size_t fewLayers = 5;
constexpr size_t mostNameBytes = 28;

void printCells(llvm::raw_ostream &out, const view::Table &table,
                llvm::function_ref<bool(const std::string &)> isShown, const Notes &notes = {}) {
  Rows rows(1 + table.rows.size());
  std::vector<bool> flushLeft;
  for (const auto &[index, column] : llvm::enumerate(table.columns)) {
    if (index > 0 && !isShown(column.title))
      continue;
    flushLeft.push_back(index == 0 || column.isText);
    rows[0].push_back({column.heading(), Style::Strong});
    for (auto [row, cells] : llvm::zip_equal(llvm::drop_begin(rows), table.rows))
      row.push_back({cells[index].text, styleOf(cells[index].tone)});
  }
  Notes under(1);
  llvm::append_range(under, notes);
  printTable(out, rows, flushLeft, under);
}

/// `indices` are those of the layers' rows, and `title` replaces that of the first column.
void printFewLayers(llvm::raw_ostream &out, const view::FunctionView &function, const std::string &title,
                    llvm::ArrayRef<size_t> indices, llvm::ArrayRef<std::string_view> endsOfTitles) {
  view::Table table{function.layers.columns};
  table.columns.front().title = title;
  for (const size_t index : indices) {
    std::vector<view::Cell> &cells = table.rows.emplace_back(function.layers.rows[index]);
    cells[0].text = shortened(cells[0].text, mostNameBytes);
    cells[1].text = shortened(view::layerKind(*function.layerRows[index].layer), mostNameBytes);
  }
  printCells(out, table, [&](const std::string &column) {
    return llvm::any_of(endsOfTitles, [&](std::string_view end) { return column.ends_with(end); });
  });
}

/// The indices of the layers' rows, the largest first.
std::vector<size_t> sortedBy(const view::FunctionView &function, auto figureOf) {
  auto indices = llvm::seq(function.layerRows.size());
  std::vector<size_t> sorted(indices.begin(), indices.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [&](size_t index) { return figureOf(function.layerRows[index]); });
  return sorted;
}

} // namespace

Style styleOf(view::Tone tone) {
  constexpr std::array styles = {Style::Plain,   Style::Faint,   Style::Good, Style::Bad,
                                 Style::Warning, Style::Warning, Style::Faint};
  return styles[static_cast<size_t>(tone)];
}

void printRows(llvm::raw_ostream &out, const view::Table &table, llvm::ArrayRef<std::string_view> omitted) {
  printCells(out, table, [&](const std::string &title) { return !llvm::is_contained(omitted, title); });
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
  for (const std::string &note : notes)
    out << "  " << Styled{note, Style::Faint} << '\n';
}

void printLayersInFull(llvm::raw_ostream &out, const view::FunctionView &function, size_t count) {
  view::Table table = function.layers;
  table.rows.resize(count);
  const bool isProfile = function.report->profiled;
  Notes notes;
  for (const view::LayerRow &row : function.layerRows) {
    std::vector<Styled> &lines = notes.emplace_back();
    // The lines above the table have said all this of an only layer.
    for (const std::string &sentence :
         function.layerRows.size() > 1 ? llvm::ArrayRef(row.details) : llvm::ArrayRef<std::string>())
      lines.push_back({sentence, Style::Faint});
    for (const view::Toned &candidate :
         isProfile ? llvm::ArrayRef<view::Toned>() : llvm::ArrayRef(row.candidates))
      lines.push_back({view::capitalized(candidate.text) + ".", Style::Faint});
  }
  // A profile's advice comes later.
  printCells(
      out, table,
      [&](const std::string &title) { return title != "main cause" && !(isProfile && title == "transform"); },
      notes);
}

void printLargestChanges(llvm::raw_ostream &out, const view::FunctionView &function) {
  const size_t count = std::min(function.changedLayers, fewLayers);
  const std::string measured =
      function.report->board ? view::measuredWord(function.report->board->chip) : "change";
  printFewLayers(out, function,
                 count < function.changedLayers
                     ? "largest of " + counted(static_cast<int64_t>(function.changedLayers), "change")
                     : "changed",
                 llvm::to_vector(llvm::seq(count)),
                 {"kind", "change", measured, "estimated", "cycles before", "cycles after", "transform"});
}

void printSlowestLayers(llvm::raw_ostream &out, const view::FunctionView &function) {
  const bool isProfile = function.report->profiled;
  // A layer that failed may be the slowest.
  const std::vector<size_t> sorted = sortedBy(function, [](const view::LayerRow &row) {
    return row.latest && !row.latest->error.empty() ? INT64_MAX : row.after.value_or(0);
  });
  printFewLayers(out, function,
                 isProfile ? "slowest of " + counted(std::ssize(sorted), "layer") : "slowest now",
                 llvm::ArrayRef(sorted).take_front(isProfile ? 2 * fewLayers : fewLayers),
                 {"kind", "cycles", "cycles after", " ms", " ms after", "share", "share after", "of limit",
                  "main cause"});
}

void printCandidates(llvm::raw_ostream &out, const view::FunctionView &function, bool all) {
  const auto column = std::ranges::find(function.layers.columns, "transform", &view::Column::title) -
                      function.layers.columns.begin();
  Rows rows;
  size_t layers = 0;
  for (const size_t index :
       sortedBy(function, [](const view::LayerRow &row) { return view::savingOf(row); })) {
    const view::LayerRow &row = function.layerRows[index];
    if (all ? !row.site && !row.host && row.candidates.empty()
            : ++layers > fewLayers || view::savingOf(row) <= 0)
      continue;
    const view::Cell &best = function.layers.rows[index][column];
    const std::string name = view::layerName(*row.layer);
    rows.push_back({{all ? name : shortened(name, mostNameBytes)}, {best.text, styleOf(best.tone)}});
    for (const view::Toned &candidate : row.candidates)
      if (all)
        rows.push_back({{}, {candidate.text, Style::Faint}});
      else if (candidate.tone != view::Tone::Muted && rows.back().size() == 2)
        rows.back().push_back({"(" + candidate.text + ")", Style::Faint});
  }
  printTable(out, rows, {true, true, true});
}

} // namespace loupe::cli

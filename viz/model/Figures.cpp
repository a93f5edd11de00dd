#include "viz/model/Figures.h"

#include "viz/model/Measurements.h"
#include "viz/model/Phrases.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace loupe::view {
namespace {

struct FigureRow {
  std::string label;
  std::function<Cell(const SideReport &)> cellOf;
  bool fewerIsBetter = true;
  std::string (*spellChange)(int64_t) = signedDelta;
  /// Its cells are measured times, whose change has to pass their spreads.
  bool isMeasured = false;
};

Cell missingCell(std::string reason) { return {.text = "–", .reason = std::move(reason)}; }

/// A cell's number is an integer, so a time is kept in picoseconds.
FigureRow timeFigure() {
  return {"Milliseconds",
          [](const SideReport &side) {
            if (!side.cost || !side.cost->seconds)
              return missingCell(side.costError);
            return Cell{.text = threeDigits(*side.cost->seconds * 1e3),
                        .number = std::llround(std::min(*side.cost->seconds * 1e12, 9e18))};
          },
          true,
          [](int64_t change) {
            return (change < 0   ? "−"
                    : change > 0 ? "+"
                                 : "") +
                   threeDigits(std::abs(static_cast<double>(change)) / 1e9);
          }};
}

/// Every figure of a side. One that is added here, or that a transform declares, shows in every front end.
std::vector<FigureRow> figuresOf(const FunctionReport &function) {
  std::vector<FigureRow> figures;
  for (const auto &[label, field] : {std::pair("Cycles", &Cost::cycles),
                                     {"Core cycles", &Cost::coreCycles},
                                     {"Peak bytes", &Cost::peakBytes},
                                     {"Instructions", &Cost::instructions},
                                     {"Permutes", &Cost::permutes}})
    figures.push_back({label, [field](const SideReport &side) {
                         return side.cost ? numberCell(*side.cost.*field) : missingCell(side.costError);
                       }});
  // A shorter time would be a row of zeros.
  static constexpr double leastSeconds = 1e-6;
  if (llvm::any_of(std::array{&function.before, &function.after},
                   [](const SideReport *it) { return it->cost && it->cost->seconds >= leastSeconds; }))
    figures.insert(figures.begin() + 1, timeFigure());
  if (function.board)
    figures.insert(figures.begin(), {.label = capitalized(measuredWord(function.board->chip)) + " ms",
                                     .cellOf = [](const SideReport &side) { return timeCell(side.measured); },
                                     .isMeasured = true});
  for (const Metric &metric : function.after.metrics)
    figures.push_back({capitalized(metricName(function, metric)), [&metric](const SideReport &side) {
                         const auto own = std::ranges::find(side.metrics, metric.name, &Metric::name);
                         return own == side.metrics.end() ? missingCell("") : numberCell(own->value);
                       }});
  figures.push_back({"Ops", [](const SideReport &side) { return numberCell(opCount(side)); }, false});
  return figures;
}

Table withChanges(const FunctionReport &function, const std::string &corner,
                  llvm::ArrayRef<FigureRow> figures) {
  const std::vector<std::string> sides = totalledSidesOf(function);
  Table table{{{corner}}};
  for (const std::string &side : sides)
    table.columns.push_back({sideLabel(function, side)});
  for (const std::string &base : llvm::drop_end(sides))
    table.columns.push_back({sides.size() == 2    ? "change"
                             : base == beforeSide ? "vs written"
                                                  : "vs " + base,
                             base});

  for (const FigureRow &figure : figures) {
    std::vector<Cell> &row = table.rows.emplace_back(1, Cell{figure.label});
    for (const std::string &side : sides)
      row.push_back(figure.cellOf(sideOf(function, side)));
    const std::optional<int64_t> after = row.back().number;
    for (size_t column = 1; column < sides.size(); ++column)
      if (const std::optional<int64_t> base = row[column].number; !base || !after)
        row.push_back(missingCell(""));
      else if (figure.isMeasured)
        row.push_back(timeChangeCell(sideOf(function, sides[column - 1]).measured, function.after.measured));
      else
        row.push_back({.text = figure.spellChange(*after - *base),
                       .tone = figure.fewerIsBetter ? toneOfChange(*base, *after) : Tone::Neutral,
                       .number = *after - *base});
  }
  return table;
}

} // namespace

Table figureTable(const FunctionReport &function) { return withChanges(function, "", figuresOf(function)); }

Table sideTable(const FunctionReport &function) {
  std::vector<FigureRow> figures = figuresOf(function);
  // The ops lead, as they are there before any estimate.
  std::rotate(figures.begin(), figures.end() - 1, figures.end());
  Table table{{{"side"}}};
  for (const FigureRow &figure : figures)
    table.columns.push_back({figure.label});
  for (const std::string &side : totalledSidesOf(function)) {
    std::vector<Cell> &row = table.rows.emplace_back(1, Cell{sideLabel(function, side)});
    for (const FigureRow &figure : figures)
      row.push_back(figure.cellOf(sideOf(function, side)));
  }
  return table;
}

Table opTable(const FunctionReport &function, size_t &changed) {
  std::set<std::string> names;
  for (const std::string &side : totalledSidesOf(function))
    for (const auto &[name, count] : sideOf(function, side).ops)
      names.insert(name);
  std::vector<FigureRow> figures;
  figures.reserve(names.size());
  for (const std::string &name : names)
    figures.push_back({name, [&name](const SideReport &side) { return numberCell(opCount(side, name)); },
                       name == "vector.transpose"});
  Table table = withChanges(function, "op", figures);
  const auto unchanged = std::ranges::stable_partition(table.rows, [](const std::vector<Cell> &row) {
    return llvm::any_of(llvm::drop_begin(row, row.size() / 2 + 1),
                        [](const Cell &it) { return it.number != 0; });
  });
  changed = table.rows.size() - unchanged.size();
  return table;
}

std::string placeOf(const FunctionReport &function, const VariantRow &variant) {
  return function.variants.front().line == function.variants.back().line
             ? ""
             : "line " + std::to_string(variant.line) + ": ";
}

Table variantTable(const FunctionReport &function) {
  Table table{{{"variant"}}};
  if (function.variants.empty())
    return table;
  for (const VariantCost &cost : function.variants.front().costs)
    table.columns.push_back({cost.cpu, "", true});
  for (const VariantRow &variant : function.variants) {
    std::vector<Cell> &row = table.rows.emplace_back(1, Cell{placeOf(function, variant) + variant.spec});
    for (const VariantCost &cost : variant.costs) {
      row.push_back(cost.cycles ? numberCell(*cost.cycles) : missingCell(cost.error));
      row.back().text += cost.assumed ? assumedWords : "";
      row.back().best = cost.best;
      row.back().tone = cost.best ? Tone::Good : Tone::Neutral;
    }
  }
  return table;
}

std::vector<Share> sharesOf(const Cost &cost, const FunctionReport &function) {
  std::map<CauseKind, int64_t> cycles;
  for (const std::string &side : totalledSidesOf(function))
    if (const std::optional<Cost> &other = sideOf(function, side).cost)
      for (const Cause &cause : other->causes)
        cycles[cause.kind] = 0;
  for (const Cause &cause : cost.causes)
    cycles[cause.kind] = cause.cycles;
  std::vector<Share> shares;
  shares.reserve(cycles.size());
  for (const auto &[kind, count] : cycles)
    shares.push_back({kind, count});
  return shares;
}

} // namespace loupe::view

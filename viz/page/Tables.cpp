#include "viz/page/Tables.h"

#include "report/Phrases.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

namespace loupe::viz {
namespace {

Cell cellOf(const Figure &figure) {
  return {figure.value, figure.tone, figure.tone == Tone::Unknown ? figure.note : ""};
}

} // namespace

std::vector<Side> sidesOf(const FunctionReport &function) {
  if (function.stock)
    return {Side::Before, Side::Stock, Side::After};
  return {Side::Before, Side::After};
}

Table functionTable(const Report &report) {
  const bool anyStock =
      llvm::any_of(report.functions, [](const auto &function) { return bool(function.stock); });
  Table table{{"Function", "Results", "Cycles"}};
  if (anyStock)
    table.head.insert(table.head.end(), {"Against as written", "Against stock"});
  else
    table.head.emplace_back("Change");
  table.head.insert(table.head.end(), {"Transposes removed", "Ops"});

  for (const FunctionReport &function : report.functions) {
    std::vector<Cell> row{{"@" + function.name},
                          cellOf(checkFigure(report, function.check)),
                          {function.after.cost ? withCommas(function.after.cost->cycles) : "–"},
                          cellOf(cycleFigure(report, function, Side::Before))};
    if (anyStock)
      row.push_back(function.stock ? cellOf(cycleFigure(report, function, Side::Stock))
                                   : Cell{"–", Tone::Neutral, function.stockError});
    row.push_back({withCommas(function.removedTransposes)});
    row.push_back({withCommas(opCount(function.before)) + " → " + withCommas(opCount(function.after))});
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table costTable(const FunctionReport &function) {
  Table table{{"Side", "Ops", "Cycles", "Instructions", "Permutes"}};
  for (const Side which : sidesOf(function)) {
    const SideReport &side = function.side(which);
    std::vector<Cell> row{{std::string(sideLabel(function, which))}, {withCommas(opCount(side))}};
    for (const auto figure : {&Cost::cycles, &Cost::instructions, &Cost::permutes})
      row.push_back({side.cost ? withCommas(*side.cost.*figure) : "–"});
    if (!side.cost)
      row[2].reason = side.costError;
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table opTable(const FunctionReport &function) {
  Table table{{"Op", "Before", "After", "Change"}};
  if (function.stock)
    table.head = {"Op", "As written", "Stock", "After", "Against as written", "Against stock"};
  for (const OpCountRow &counts : opCountRows(function)) {
    std::vector<Cell> row{{counts.op},
                          {withCommas(counts.before)},
                          {withCommas(counts.after)},
                          {signedDelta(counts.after - counts.before)}};
    if (function.stock) {
      row.insert(row.begin() + 2, {withCommas(counts.stock)});
      row.push_back({signedDelta(counts.after - counts.stock)});
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table variantTable(const FunctionReport &function) {
  Table table{{"Variant"}};
  if (function.variants.empty())
    return table;
  for (const VariantCost &cost : function.variants.front().costs)
    table.head.push_back(cost.cpu);
  for (const VariantRow &variant : function.variants) {
    std::vector<Cell> row{{variant.spec}};
    for (const VariantCost &cost : variant.costs) {
      if (!cost.cycles)
        row.push_back({"–", Tone::Neutral, cost.error});
      else if (cost.best)
        row.push_back({"best: " + withCommas(*cost.cycles), Tone::Good});
      else
        row.push_back({withCommas(*cost.cycles)});
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

std::vector<std::string> assumptionsOf(const FunctionReport &function) {
  llvm::MapVector<llvm::StringRef, std::vector<llvm::StringRef>> sidesByAssumption;
  size_t costed = 0;
  for (const Side side : sidesOf(function)) {
    if (const std::optional<Cost> &cost = function.side(side).cost) {
      ++costed;
      for (const std::string &assumption : cost->assumptions)
        sidesByAssumption[assumption].emplace_back(sideLabel(function, side));
    }
  }
  std::vector<std::string> assumptions;
  for (const auto &[assumption, sides] : sidesByAssumption)
    assumptions.push_back(assumption.str() +
                          (sides.size() == costed ? "" : " (" + llvm::join(sides, ", ") + ")"));
  return assumptions;
}

} // namespace loupe::viz

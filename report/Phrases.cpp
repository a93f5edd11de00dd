#include "report/Phrases.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <cmath>

namespace loupe {

std::string withCommas(int64_t number) { return llvm::formatv("{0:N}", number); }

std::string signedDelta(int64_t delta) {
  return (delta > 0 ? "+" : delta < 0 ? "−" : "") + withCommas(std::abs(delta));
}

std::string counted(int64_t number, std::string_view noun) {
  return withCommas(number) + " " + std::string(noun) + (number == 1 ? "" : "s");
}

std::string_view sideLabel(const FunctionReport &function, Side side) {
  if (side == Side::Before)
    return function.stock ? "as written" : "before";
  return side == Side::Stock ? "stock" : "after";
}

int64_t opCount(const SideReport &side) {
  int64_t total = 0;
  for (const auto &[name, count] : side.ops)
    total += count;
  return total;
}

Trend trendOf(int64_t before, int64_t after) {
  return after < before ? Trend::Better : after == before ? Trend::Same : Trend::Worse;
}

std::string cycleChange(int64_t before, int64_t after) {
  if (before == after)
    return "the same cycles";
  const std::string direction = after < before ? " fewer cycles" : " more cycles";
  const auto [low, high] = std::minmax(before, after);
  if (low == 0)
    return withCommas(high) + direction;
  const double ratio = static_cast<double>(high) / static_cast<double>(low);
  if (ratio >= 9.95)
    return withCommas(std::llround(ratio)) + "×" + direction;
  if (ratio >= 1.5)
    return llvm::formatv("{0:F1}×", ratio).str() + direction;
  const double percent = 100.0 * static_cast<double>(high - low) / static_cast<double>(before);
  return (percent < 1 ? "under 1" : withCommas(std::llround(percent))) + "%" + direction;
}

std::string transposeChange(const FunctionReport &function) {
  if (function.removedTransposes == 0)
    return "";
  const bool written = std::ranges::any_of(function.comparisons, [&](const Comparison &comparison) {
    return comparison.base == Side::Before && comparison.removedTransposes == function.removedTransposes;
  });
  return counted(function.removedTransposes, "transpose") + (written ? " removed" : " avoided");
}

std::string costChange(const FunctionReport &function) {
  std::vector<std::string> parts;
  for (const Comparison &comparison : function.comparisons) {
    const std::optional<Cost> &base = function.side(comparison.base).cost;
    if (!base || !function.after.cost)
      continue;
    std::string part = cycleChange(base->cycles, function.after.cost->cycles);
    if (function.stock) {
      const bool same = base->cycles == function.after.cost->cycles;
      if (comparison.base == Side::Stock)
        part += same ? " as stock" : " than stock";
      else
        part += same ? " as written" : " than as written";
    }
    parts.push_back(part);
  }
  return llvm::join(parts, ", ");
}

std::string headline(const FunctionReport &function, std::string_view cpu) {
  std::string text = transposeChange(function);
  if (text.empty())
    text = withCommas(opCount(function.before)) + " → " + counted(opCount(function.after), "op");
  if (const std::string cost = costChange(function); !cost.empty())
    text += " · " + cost + " on " + std::string(cpu);
  return text;
}

std::string checkSentence(const Check &check) {
  const char *opening = check.verdict == Verdict::Same        ? "Same results: "
                        : check.verdict == Verdict::Different ? "DIFFERENT results: "
                                                              : "Not checked: ";
  return opening + check.detail;
}

std::vector<OpCountRow> opCountRows(const FunctionReport &function) {
  std::map<std::string, OpCountRow> byName;
  auto add = [&](const SideReport &side, int64_t OpCountRow::*column) {
    for (const auto &[name, count] : side.ops)
      byName.try_emplace(name, OpCountRow{name}).first->second.*column = count;
  };
  add(function.before, &OpCountRow::before);
  add(function.after, &OpCountRow::after);
  if (function.stock)
    add(*function.stock, &OpCountRow::stock);

  const auto named = llvm::make_second_range(byName);
  std::vector<OpCountRow> rows(named.begin(), named.end());
  std::ranges::stable_partition(rows, [&](const OpCountRow &row) {
    return row.before != row.after || (function.stock && row.stock != row.after);
  });
  return rows;
}

double worstRegression(const Report &report) {
  double worst = 0;
  for (const FunctionReport &function : report.functions) {
    if (!function.before.cost || !function.after.cost)
      continue;
    const auto before = static_cast<double>(std::max<int64_t>(1, function.before.cost->cycles));
    worst = std::max(worst, 100 * (static_cast<double>(function.after.cost->cycles) - before) / before);
  }
  return worst;
}

} // namespace loupe

// A report's tables as words, for the page and the Markdown alike.
#pragma once

#include "viz/page/Summary.h"

namespace loupe::viz {

struct Cell {
  std::string text;
  Tone tone = Tone::Neutral;
  /// Why there is no figure.
  std::string reason;
};

/// The first column names the rows.
struct Table {
  std::vector<std::string> head;
  std::vector<std::vector<Cell>> rows;
};

/// One row for each of `report.functions`, in their order.
Table functionTable(const Report &report);
/// One row for each side: ops, cycles, instructions and permutes.
Table costTable(const FunctionReport &function);
/// One row for each op name, those whose count changed first.
Table opTable(const FunctionReport &function);
/// Variants by cores. It has no rows unless variants were asked for.
Table variantTable(const FunctionReport &function);

/// The sides that the function has, in the order in which they are shown.
std::vector<Side> sidesOf(const FunctionReport &function);
/// Each assumption once. One that holds for only some sides names them.
std::vector<std::string> assumptionsOf(const FunctionReport &function);

} // namespace loupe::viz

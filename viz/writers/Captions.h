// The words around a picture, which SVG and DOT share. All are printable.
#pragma once

#include "report/Report.h"

#include <array>

namespace loupe::viz {

/// One of the two views of a comparison.
struct Panel {
  Side side;
  /// The change that marks what only the other view has.
  Change hidden;
  std::vector<std::string> Node::*label;
  std::optional<OpView> OpPair::*view;
};
std::array<Panel, 2> panelsOf(const Comparison &comparison);

/// "@f: stock → after".
std::string functionTitle(const FunctionReport &function);
/// The headline, then what else a reader must know: the check's verdict, or why a figure is missing.
std::vector<std::string> functionCaption(const FunctionReport &function, std::string_view cpu);
/// "stock · 22 ops · 1,673 cycles".
std::string panelTitle(const FunctionReport &function, Side side);
/// What stands in place of the graphs of a report that has none.
std::string emptyReportCaption(const Report &report);
bool showsCycles(const Report &report);

} // namespace loupe::viz

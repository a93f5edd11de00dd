// The words around a picture, which SVG and DOT share. All are printable.
#pragma once

#include "viz/model/View.h"

namespace loupe::viz {

/// One of the two views of a comparison.
struct Panel {
  std::string side;
  /// The change that marks what only the other view has.
  Change hidden;
  std::vector<std::string> Node::*label;
  std::optional<OpView> OpPair::*view;
};
/// A profile has only one.
std::vector<Panel> panelsOf(const view::FunctionView &function, const Comparison &comparison);

/// "@f: stock → after".
std::string functionTitle(const view::FunctionView &function, const Comparison &comparison);

/// The headline, then what else a reader must know: the check's verdict, or why a figure is missing.
std::vector<std::string> functionCaption(const view::FunctionView &function, const Comparison &comparison);

/// What stands in place of the graphs of a report that has none.
std::string emptyReportCaption(const view::ReportView &report);

bool showsCycles(const view::ReportView &report);

} // namespace loupe::viz

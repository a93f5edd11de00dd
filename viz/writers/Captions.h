// The captions that SVG and DOT share. Control characters in them are already escaped.
#pragma once

#include "viz/writers/Drawing.h"

namespace loupe::viz {

/// Returns each side to draw with its title. A profile has only one side.
std::vector<std::pair<GraphSide, std::string>> panelsOf(const view::FunctionView &function,
                                                        const Comparison &comparison);

/// For example, "@f: stock → after".
std::string functionTitle(const view::FunctionView &function, const Comparison &comparison);

/// The headline, then what else a reader must know: the check's verdict, or why a figure is missing.
std::vector<view::Toned> functionCaption(const view::FunctionView &function, const Comparison &comparison);

/// The caption of a report in which no function changed.
std::string emptyReportCaption(const view::ReportView &report);

bool showsCycles(const view::ReportView &report);

} // namespace loupe::viz

// A report as a picture: for each changed function its headline, then before and after side by side.
#pragma once

#include "viz/model/View.h"

namespace loupe::viz {

/// Each function is set against `base` if it has that side, and else against the one that it opens on.
std::string writeSvg(const view::ReportView &report, const std::string &base = "");
/// For Graphviz and other tools to lay out anew.
std::string writeDot(const view::ReportView &report);

} // namespace loupe::viz

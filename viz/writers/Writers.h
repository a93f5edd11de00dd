// A report as a picture: for each changed function its headline, then before and after side by side.
#pragma once

#include "report/Report.h"

namespace loupe::viz {

std::string writeSvg(const Report &report);
/// For Graphviz and other tools to lay out anew.
std::string writeDot(const Report &report);

} // namespace loupe::viz

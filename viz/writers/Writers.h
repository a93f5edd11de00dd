// A report as a picture: for each changed function its headline, then before and after side by side.
#pragma once

#include "viz/writers/Drawing.h"

namespace loupe::viz {

/// Each function is compared with the side `base` if it has one, and otherwise with its default side.
std::string writeSvg(const view::ReportView &report, const std::string &base = "");
/// The DOT file holds no positions, so Graphviz lays it out again.
std::string writeDot(const view::ReportView &report);

struct SvgElement {
  std::string tag;
  std::vector<std::pair<std::string, std::string>> attributes;
};
/// With `themed`, colours are the page's CSS variables. Otherwise they are those of the light theme.
SvgElement svgElementOf(const Shape &shape, bool themed);

} // namespace loupe::viz

// Draws the layers of a function under the ceilings of the core. The app and the page only paint the shapes.
#pragma once

#include "viz/writers/Drawing.h"

namespace loupe::viz {

struct RooflinePoint {
  /// An index into `FunctionView::layerRows`.
  size_t index = 0;
  /// The square around the dot.
  Box box;
  Shapes shapes;
  std::string tooltip;
};

struct Roofline {
  /// The axes, the ceilings, and the way that each changed layer came.
  Shapes frame;
  /// The largest come first, so that they hide no others. It is empty if no layer can be drawn.
  std::vector<RooflinePoint> points;
  /// How to read it, and what it leaves out.
  std::string caption;
};

Roofline drawRoofline(const view::FunctionView &function, const Ceilings &ceilings, double width,
                      double height);

/// The ring around a selected point.
Shape drawRing(const RooflinePoint &point);

} // namespace loupe::viz

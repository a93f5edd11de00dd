// A plot with a dot for each layer, on logarithmic axes. The app and the page only paint its shapes.
#pragma once

#include "viz/writers/Drawing.h"

namespace loupe::viz {

struct PlotPoint {
  /// An index into `FunctionView::layerRows`.
  size_t index = 0;
  /// The square around the dot.
  Box box;
  Shapes shapes;
  std::string tooltip;
};

struct Plot {
  /// The axes, the lines, and the way that each changed layer came.
  Shapes frame;
  /// The largest come first, so that they hide no others. It is empty if no layer can be drawn.
  std::vector<PlotPoint> points;
  /// How to read it, and what it leaves out.
  std::string caption;
};

/// The ring around a selected point.
Shape drawRing(const PlotPoint &point);

/// It runs from `start` to `end` in the picture.
struct LogAxis {
  double least;
  double most;
  double start;
  double end;

  void cover(double value);
  double place(double value) const;
  /// The powers of ten that have room for a label.
  std::vector<double> ticks(double room) const;
};

Shapes drawAxes(const LogAxis &x, const LogAxis &y, const std::string &xTitle, const std::string &yTitle);
Shape segment(Point from, Point to, Paint paint);
Shape textEndingAt(Point at, const std::string &text);
Shape drawDot(Box box);
/// A hollow dot where a changed layer was, and a line to where it is.
Shapes drawMove(Point from, Point to);
Box squareAround(Point centre, double radius);

} // namespace loupe::viz

#include "viz/writers/TimingPlot.h"

#include <cmath>

namespace loupe::viz {
namespace {

/// Returns the estimate and the measured milliseconds. Both axes are logarithmic, so neither may be 0.
std::optional<Point> timesOf(std::optional<int64_t> cycles, const std::optional<Measurement> &time,
                             std::optional<double> clock) {
  if (cycles.value_or(0) <= 0 || !time || time->seconds <= 0)
    return std::nullopt;
  return Point{static_cast<double>(*cycles) / (clock ? *clock * 1e3 : 1), time->seconds * 1e3};
}

} // namespace

Plot drawTimings(const view::FunctionView &function, std::optional<double> clock, double width,
                 double height) {
  const auto latest = [&](const view::LayerRow &row) { return timesOf(row.after, row.measuredAfter, clock); };
  const auto earlier = [&](const view::LayerRow &row) {
    return row.changed ? timesOf(row.before, row.measuredBefore, clock) : std::nullopt;
  };
  LogAxis x{INFINITY, 0, 46, width - 16}, y{INFINITY, 0, height - 33, 20};
  int64_t leftOut = 0, drawn = 0;
  for (const view::LayerRow &row : function.layerRows) {
    leftOut += row.latest && !latest(row);
    drawn += latest(row).has_value();
    for (const std::optional<Point> &times : {latest(row), earlier(row)})
      if (times && latest(row)) {
        x.cover(times->x);
        y.cover(times->y);
      }
  }
  if (drawn == 0)
    return {};
  // An emulator is so far from any chip that the line would only squeeze the dots into a corner.
  const Chip &chip = function.report->board->chip;
  const bool hasDiagonal = clock && !chip.emulated;
  if (hasDiagonal) {
    x.least = y.least = std::min(x.least, y.least);
    x.most = y.most = std::max(x.most, y.most);
  }
  for (LogAxis *axis : {&x, &y})
    // An axis needs two labels to be read.
    while (std::floor(std::log10(axis->most)) <= std::ceil(std::log10(axis->least))) {
      axis->least /= 1.25;
      axis->most *= 1.25;
    }

  Plot plot{
      .frame = drawAxes(x, y, clock ? "estimated ms" : "estimated cycles", view::measuredWord(chip) + " ms")};
  if (hasDiagonal)
    plot.frame.push_back(segment({x.start, y.start}, {x.end, y.end}, {.stroke = &palette::ink, .dash = 4}));
  bool hasMoves = false;
  for (const auto &[index, row] : llvm::enumerate(function.layerRows)) {
    const std::optional<Point> times = latest(row);
    if (!times)
      continue;
    const Point centre{x.place(times->x), y.place(times->y)};
    if (const std::optional<Point> before = earlier(row)) {
      llvm::append_range(plot.frame, drawMove({x.place(before->x), y.place(before->y)}, centre));
      hasMoves = true;
    }
    const Box box = squareAround(centre, 3.5);
    plot.points.push_back({index,
                           box,
                           {drawDot(box)},
                           view::layerTitle(*row.layer) + ": " + view::timeAndSpread(*row.measuredAfter) +
                               ", " + view::measuredOn(chip) + "; estimated at " +
                               (clock ? view::threeDigits(times->x) + " ms" : counted(*row.after, "cycle"))});
  }
  plot.caption = std::string(hasDiagonal ? "Layers above the line are slower than estimated. "
                                         : "Each dot is a layer. ") +
                 (hasMoves ? "Hollow dots are before. " : "");
  if (leftOut > 0)
    plot.caption += "Not drawn: " + counted(leftOut, "layer") + " with no time or no estimate.";
  return plot;
}

} // namespace loupe::viz

#include "viz/writers/Roofline.h"

#include <cmath>

namespace loupe::viz {
namespace {

/// Returns the operations for each byte and for each cycle. Both axes are logarithmic, so neither may be 0.
std::optional<Point> ratesOf(const Layer *layer) {
  if (!layer || !layer->limitCycles || !layer->cycles || !layer->work || layer->work->operations <= 0 ||
      layer->work->bytes <= 0)
    return std::nullopt;
  const auto operations = static_cast<double>(layer->work->operations);
  return Point{operations / static_cast<double>(layer->work->bytes),
               operations / static_cast<double>(*layer->cycles)};
}

Shapes drawCeilings(const Ceilings &ceilings, const LogAxis &x, const LogAxis &y) {
  const double peak = ceilings.operationsPerCycle;
  Shapes shapes;
  for (const auto &[bandwidth, dash] :
       {std::pair(ceilings.bytesPerCycle, 0.0), {ceilings.cachedBytesPerCycle, 4.0}}) {
    const double first = std::max(x.least, y.least / bandwidth);
    const Point ridge{x.place(peak / bandwidth), y.place(peak)};
    const Paint paint{.stroke = &palette::ink, .strokeWidth = 1.5, .dash = dash};
    shapes.push_back(segment({x.place(first), y.place(first * bandwidth)}, ridge, paint));
    shapes.push_back(segment(ridge, {x.end, ridge.y}, paint));
  }
  shapes.push_back(textEndingAt({x.end, y.place(peak) - 5}, "f32 limit " + view::threeDigits(peak)));
  return shapes;
}

} // namespace

Plot drawRoofline(const view::FunctionView &function, const Ceilings &ceilings, double width, double height) {
  const double peak = ceilings.operationsPerCycle;
  if (std::min({peak, ceilings.bytesPerCycle, ceilings.cachedBytesPerCycle}) <= 0)
    return {};
  LogAxis x{peak / ceilings.bytesPerCycle / 10, 4 * peak / ceilings.bytesPerCycle, 46, width - 8};
  LogAxis y{peak / 20, 2 * peak, height - 33, 20};
  x.cover(peak / ceilings.cachedBytesPerCycle);
  const auto earlierRates = [](const view::LayerRow &row) {
    return row.changed && row.layer != row.latest ? ratesOf(row.layer) : std::nullopt;
  };
  int64_t leftOut = 0;
  for (const view::LayerRow &row : function.layerRows) {
    leftOut += row.latest && !ratesOf(row.latest);
    for (const std::optional<Point> &rates : {ratesOf(row.latest), earlierRates(row)})
      if (rates) {
        x.cover(rates->x);
        y.cover(rates->y);
      }
  }

  Plot roofline{.frame = drawAxes(x, y, "operations a byte", "operations a cycle")};
  llvm::append_range(roofline.frame, drawCeilings(ceilings, x, y));
  const RowCycles &last = function.side(afterSide).rows;
  bool hasMoves = false;
  for (const auto &[index, row] : llvm::enumerate(function.layerRows)) {
    const std::optional<Point> rates = ratesOf(row.latest);
    if (!rates)
      continue;
    const Point centre{x.place(rates->x), y.place(rates->y)};
    if (const std::optional<Point> earlier = earlierRates(row)) {
      llvm::append_range(roofline.frame, drawMove({x.place(earlier->x), y.place(earlier->y)}, centre));
      hasMoves = true;
    }
    const int64_t cycles = row.latest->cycles.value_or(0);
    const Box box = squareAround(
        centre, 2.5 + 6 * std::sqrt(static_cast<double>(cycles) / static_cast<double>(last.most)));
    roofline.points.push_back({index,
                               box,
                               {drawDot(box)},
                               view::layerTitle(*row.layer) + ": " +
                                   view::cyclesAndShare(cycles, last.total) + ", at " +
                                   row.notes.shareOfLimit + " of its limit"});
  }
  std::ranges::stable_sort(roofline.points, std::greater(), [](const PlotPoint &it) { return it.box.width; });
  if (!roofline.points.empty())
    roofline.caption = std::string("Larger dots take more cycles") +
                       (hasMoves ? ", and hollow ones are before. " : ". ") +
                       "The slopes are main memory and, dashed, L1. ";
  if (leftOut > 0)
    roofline.caption += "Not drawn: " + counted(leftOut, "layer") + " with no arithmetic or no known limit.";
  return roofline;
}

} // namespace loupe::viz

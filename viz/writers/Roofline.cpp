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

/// A logarithmic axis. It runs from `start` to `end` in the picture.
struct LogAxis {
  double least;
  double most;
  double start;
  double end;

  void cover(double value) {
    least = std::min(least, value / 1.6);
    most = std::max(most, value * 1.6);
  }
  double place(double value) const {
    return start + (end - start) * std::log(value / least) / std::log(most / least);
  }
  /// The powers of ten that have room for a label.
  std::vector<double> ticks(double room) const {
    const auto step = static_cast<int>(std::ceil(room / std::abs(place(10) - place(1))));
    std::vector<double> values;
    for (auto power = static_cast<int>(std::ceil(std::log10(least))); std::pow(10, power) <= most;
         power += step)
      values.push_back(std::pow(10, power));
    return values;
  }
};

Shape segment(Point from, Point to, Paint paint) {
  return {.kind = Shape::Curve, .paint = paint, .points = {from, from, to, to}};
}

Shape softText(Shape::Kind kind, Point at, std::string text) {
  return {.kind = kind, .paint = {&palette::soft}, .box = {at.x, at.y}, .text = std::move(text)};
}

Shape textEndingAt(Point at, const std::string &text) {
  return softText(Shape::Text, {at.x - labelFont.advance * static_cast<double>(text.size()), at.y}, text);
}

Shape circleIn(Box box, Paint paint) { return {Shape::Rect, paint, box, box.width / 2}; }

Box squareAround(Point centre, double radius) {
  return {centre.x - radius, centre.y - radius, 2 * radius, 2 * radius};
}

Shapes drawAxes(const LogAxis &x, const LogAxis &y) {
  Shapes shapes;
  for (const double tick : x.ticks(44)) {
    shapes.push_back(segment({x.place(tick), y.start}, {x.place(tick), y.end}, {.stroke = &palette::rule}));
    shapes.push_back(softText(Shape::CentredText, {x.place(tick), y.start + 14}, view::threeDigits(tick)));
  }
  for (const double tick : y.ticks(18)) {
    shapes.push_back(segment({x.start, y.place(tick)}, {x.end, y.place(tick)}, {.stroke = &palette::rule}));
    shapes.push_back(textEndingAt({x.start - 4, y.place(tick) + 4}, view::threeDigits(tick)));
  }
  shapes.push_back(softText(Shape::Text, {8, y.end - 6}, "operations a cycle"));
  shapes.push_back(textEndingAt({x.end, y.start + 28}, "operations a byte"));
  return shapes;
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

Roofline drawRoofline(const view::FunctionView &function, const Ceilings &ceilings, double width,
                      double height) {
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

  Roofline roofline{.frame = drawAxes(x, y)};
  llvm::append_range(roofline.frame, drawCeilings(ceilings, x, y));
  const RowCycles &last = function.side(afterSide).rows;
  bool hasMoves = false;
  for (const auto &[index, row] : llvm::enumerate(function.layerRows)) {
    const std::optional<Point> rates = ratesOf(row.latest);
    if (!rates)
      continue;
    const Point centre{x.place(rates->x), y.place(rates->y)};
    if (const std::optional<Point> earlier = earlierRates(row)) {
      const Point start{x.place(earlier->x), y.place(earlier->y)};
      roofline.frame.push_back(segment(start, centre, {.stroke = &palette::edge, .opacity = 0.4}));
      roofline.frame.push_back(circleIn(squareAround(start, 2.5), {&palette::card, &palette::edge}));
      hasMoves = true;
    }
    const int64_t cycles = row.latest->cycles.value_or(0);
    const Box box = squareAround(
        centre, 2.5 + 6 * std::sqrt(static_cast<double>(cycles) / static_cast<double>(last.most)));
    roofline.points.push_back(
        {index,
         box,
         {circleIn(box, {.fill = &palette::heat, .stroke = &palette::literal, .fillOpacity = 0.65})},
         view::layerTitle(*row.layer) + ": " + view::cyclesAndShare(cycles, last.total) + ", at " +
             row.notes.shareOfLimit + " of its limit"});
  }
  std::ranges::stable_sort(roofline.points, std::greater(),
                           [](const RooflinePoint &it) { return it.box.width; });
  if (!roofline.points.empty())
    roofline.caption = std::string("Larger dots take more cycles") +
                       (hasMoves ? ", and hollow ones are before. " : ". ") +
                       "The slopes are main memory and, dashed, L1. ";
  if (leftOut > 0)
    roofline.caption += "Not drawn: " + counted(leftOut, "layer") + " with no arithmetic or no known limit.";
  return roofline;
}

Shape drawRing(const RooflinePoint &point) {
  return circleIn(squareAround(centreOf(point.box), point.box.width / 2 + 3),
                  {.stroke = &palette::accent, .strokeWidth = 3});
}

} // namespace loupe::viz

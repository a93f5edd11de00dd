#include "viz/writers/Plot.h"

#include <cmath>

namespace loupe::viz {

static Shape softText(Shape::Kind kind, Point at, std::string text) {
  return {.kind = kind, .paint = {&palette::soft}, .box = {at.x, at.y}, .text = std::move(text)};
}

/// Small numbers would be wider than the margin.
static std::string tickLabel(double power) {
  const int64_t exponent = std::llround(std::log10(power));
  return exponent < -3 || exponent > 3 ? "1e" + std::to_string(exponent) : view::threeDigits(power);
}

void LogAxis::cover(double value) {
  least = std::min(least, value / 1.6);
  most = std::max(most, value * 1.6);
}

double LogAxis::place(double value) const {
  return start + (end - start) * std::log(value / least) / std::log(most / least);
}

std::vector<double> LogAxis::ticks(double room) const {
  const auto step = static_cast<int>(std::ceil(room / std::abs(place(10) - place(1))));
  std::vector<double> values;
  for (auto power = static_cast<int>(std::ceil(std::log10(least))); std::pow(10, power) <= most;
       power += step)
    values.push_back(std::pow(10, power));
  return values;
}

Shape segment(Point from, Point to, Paint paint) {
  return {.kind = Shape::Curve, .paint = paint, .points = {from, from, to, to}};
}

Shape textEndingAt(Point at, const std::string &text) {
  return softText(Shape::Text, {at.x - labelFont.advance * static_cast<double>(text.size()), at.y}, text);
}

static Shape circleIn(Box box, Paint paint) { return {Shape::Rect, paint, box, box.width / 2}; }

Shape drawDot(Box box) {
  return circleIn(box, {.fill = &palette::heat, .stroke = &palette::literal, .fillOpacity = 0.65});
}

Shapes drawMove(Point from, Point to) {
  return {segment(from, to, {.stroke = &palette::edge, .opacity = 0.4}),
          circleIn(squareAround(from, 2.5), {&palette::card, &palette::edge})};
}

Box squareAround(Point centre, double radius) {
  return {centre.x - radius, centre.y - radius, 2 * radius, 2 * radius};
}

Shapes drawAxes(const LogAxis &x, const LogAxis &y, const std::string &xTitle, const std::string &yTitle) {
  Shapes shapes;
  for (const double tick : x.ticks(44)) {
    shapes.push_back(segment({x.place(tick), y.start}, {x.place(tick), y.end}, {.stroke = &palette::rule}));
    shapes.push_back(softText(Shape::CentredText, {x.place(tick), y.start + 14}, tickLabel(tick)));
  }
  for (const double tick : y.ticks(18)) {
    shapes.push_back(segment({x.start, y.place(tick)}, {x.end, y.place(tick)}, {.stroke = &palette::rule}));
    shapes.push_back(textEndingAt({x.start - 4, y.place(tick) + 4}, tickLabel(tick)));
  }
  shapes.push_back(softText(Shape::Text, {8, y.end - 6}, yTitle));
  shapes.push_back(textEndingAt({x.end, y.start + 28}, xTitle));
  return shapes;
}

Shape drawRing(const PlotPoint &point) {
  return circleIn(squareAround(centreOf(point.box), point.box.width / 2 + 3),
                  {.stroke = &palette::accent, .strokeWidth = 3});
}

} // namespace loupe::viz

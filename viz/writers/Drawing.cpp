#include "viz/writers/Drawing.h"

#include <cmath>

namespace loupe::viz {
namespace {

/// The distance from the middle of a line of text down to its baseline.
constexpr double baselineDrop = 4;

Shape roundedRect(Box box, Paint paint, double radius = 5) { return {Shape::Rect, paint, box, radius}; }

Shape centredText(Point middle, std::string_view text, const Colour *ink, bool bold) {
  return {Shape::CentredText, {ink}, {middle.x, middle.y + baselineDrop}, 0, {}, std::string(text), bold};
}

Box centred(const Box &box) { return {-box.width / 2, -box.height / 2, box.width, box.height}; }

/// `heat` is the node's cycles as in `view::Badge`.
Shapes drawBox(Box box, const NodeStyle &style, bool folded, double heat = 0) {
  Shapes shapes;
  if (folded)
    shapes.push_back(roundedRect({box.x + 3, box.y + 3, box.width, box.height}, style.paint));
  shapes.push_back(roundedRect(box, style.paint));
  if (heat > 0)
    shapes.push_back(roundedRect(box, {.fill = &palette::heat, .fillOpacity = heat / 2}));
  if (!style.marker.empty()) {
    shapes.push_back(roundedRect({box.x - 7, box.y - 7, 14, 14}, {style.paint.stroke}, 7));
    shapes.push_back(centredText({box.x, box.y}, style.marker, &palette::card, /*bold=*/true));
  }
  return shapes;
}

} // namespace

const Colour &inkOf(view::Tone tone) {
  using namespace palette;
  // These are in the order of `Tone`.
  return *std::array{&ink, &soft, &added, &removed, &changed, &changed, &soft}[static_cast<size_t>(tone)];
}

Paint edgePaint(const Edge &edge) {
  return {.stroke = edge.change == Change::Kept ? &palette::edge : styleOf(edge.change).paint.stroke,
          .strokeWidth = 1.2,
          .dash = std::array{0.0, 6.0, 1.5}[static_cast<int>(edge.kind)]};
}

Paint regionPaint(Change change) {
  const Colour *colour = change == Change::Kept ? &palette::region : styleOf(change).paint.stroke;
  return {.fill = colour, .stroke = colour, .dash = styleOf(change).paint.dash, .fillOpacity = 0.05};
}

const std::vector<std::string> &labelOn(GraphSide side, const Node &node) {
  const bool before = side == GraphSide::Overlay ? node.afterLabel.empty() : side == GraphSide::Before;
  return before ? node.beforeLabel : node.afterLabel;
}

view::Badge badgeOn(GraphSide side, const Node &node, const view::FunctionView &function,
                    const std::string &base) {
  const bool before = function.report->profiled || &labelOn(side, node) == &node.beforeLabel;
  return function.badgeOf(node, before ? base : afterSide, base);
}

bool isGhostOn(GraphSide side, const Node &node, const Graph &graph) {
  return side == GraphSide::After && node.removedTranspose &&
         llvm::any_of(graph.edges, [&](const Edge &edge) {
           const Node &from = graph.nodes[edge.from];
           const Node &to = graph.nodes[edge.to];
           return (&from == &node && !to.afterLabel.empty()) || (&to == &node && !from.afterLabel.empty());
         });
}

Shapes drawNode(GraphSide side, const Node &node, const Graph &graph, const view::Badge &badge) {
  if (isGhostOn(side, node, graph))
    return {roundedRect(centred(node.box), {&palette::card, &palette::removed, 1, 5, 0.75}),
            centredText({}, node.beforeLabel.back(), &palette::removed, /*bold=*/false)};
  std::vector<std::string> lines = labelOn(side, node);
  if (lines.empty())
    return {};
  const size_t badgeLine = lines.size();
  if (!badge.text.empty())
    lines.push_back(badge.text);
  const NodeStyle &style = styleOf(node);
  Shapes shapes = drawBox(centred(node.box), style, !node.group.empty(), badge.heat);
  // Grey text is hard to read on a strong orange.
  for (const auto &[index, line] : llvm::enumerate(lines))
    shapes.push_back(centredText(
        {0, (index - (lines.size() - 1) / 2.0) * labelFont.lineHeight}, line,
        index == 0 || index == badgeLine || badge.heat > 0.5 ? style.titleInk : style.detailInk, index == 0));
  return shapes;
}

Shapes drawEdge(GraphSide side, const Edge &edge) {
  if (!isShownOn(side, edge.change) || edge.path.empty())
    return {};
  Paint paint = edgePaint(edge);
  if (side == GraphSide::Overlay && edge.change == Change::Removed)
    paint.opacity = 0.55;
  const Point base = edge.path.back();
  const double scale = 3 / std::max(1.0, std::hypot(edge.tip.x - base.x, edge.tip.y - base.y));
  const Point across{(base.y - edge.tip.y) * scale, (edge.tip.x - base.x) * scale};
  return {
      {.kind = Shape::Curve, .paint = paint, .points = edge.path},
      {.kind = Shape::Polygon,
       .paint = {.fill = paint.stroke, .opacity = paint.opacity},
       .points = {edge.tip, {base.x + across.x, base.y + across.y}, {base.x - across.x, base.y - across.y}}}};
}

Shapes drawRegion(GraphSide side, const Region &region) {
  if (!isShownOn(side, region.change))
    return {};
  const Box box = centred(region.box);
  return {
      roundedRect(box, regionPaint(region.change), 8),
      {.kind = Shape::Text, .paint = {&palette::soft}, .box = {box.x + 8, box.y + 15}, .text = region.label}};
}

Shapes drawSample(const NodeStyle &style) { return drawBox(sampleBox, style, /*folded=*/false); }

std::vector<LegendEntry> legendOf(const Graph &graph, bool withNodeStyles) {
  std::vector<LegendEntry> legend;
  for (const NodeStyle &style : llvm::reverse(nodeStyles))
    if (withNodeStyles &&
        llvm::any_of(graph.nodes, [&](const Node &node) { return &styleOf(node) == &style; }))
      legend.emplace_back(style.name, drawSample(style));
  if (!graph.regions.empty() ||
      llvm::any_of(graph.nodes, [](const Node &node) { return !node.layers.empty(); }))
    legend.emplace_back("more orange, more cycles",
                        drawBox(sampleBox, styleOf(Change::Kept), false, /*heat=*/1));
  if (llvm::any_of(graph.nodes, [](const Node &node) { return !node.group.empty(); }))
    legend.emplace_back("folded ops", drawBox(sampleBox, styleOf(Change::Kept), /*folded=*/true));
  const Point start{sampleBox.x, 0};
  const Point end{8, 0};
  for (const auto &[kind, name] :
       {std::pair(EdgeKind::LoopCarried, "loop-carried"), {EdgeKind::Memory, "through memory"}})
    if (std::ranges::count(graph.edges, kind, &Edge::kind) > 0)
      legend.emplace_back(name, drawEdge(GraphSide::Overlay,
                                         {.kind = kind, .path = {start, start, end, end}, .tip = {14, 0}}));
  return legend;
}

} // namespace loupe::viz

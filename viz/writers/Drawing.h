// Decides what each view of a graph shows, and how it looks. The SVG writer, the desktop app and the page
// only paint the shapes that they get here.
#pragma once

#include "viz/model/View.h"
#include "viz/writers/Palette.h"

namespace loupe::viz {

enum class GraphSide { Before, After, Overlay };

struct Paint {
  const Colour *fill = nullptr;
  const Colour *stroke = nullptr;
  double strokeWidth = 1;
  /// The length of a dash, or 0 for a solid line.
  double dash = 0;
  double fillOpacity = 1;
  double opacity = 1;
};
inline constexpr double dashGap = 3;

struct Shape {
  enum Kind { Rect, Curve, Polygon, Text, CentredText };
  Kind kind = Rect;
  Paint paint;
  /// A text has only `x` and `y`, which are on its baseline.
  Box box;
  double radius = 0;
  /// The corners of a polygon, or the points of a curve as in `Edge::path`.
  std::vector<Point> points;
  std::string text;
  bool bold = false;
};
using Shapes = std::vector<Shape>;

/// Each kind of change has its own outline and marker, so that colour is never the only cue.
struct NodeStyle {
  std::string_view name;
  std::string_view marker;
  Paint paint;
  const Colour *titleInk = &palette::ink;
  const Colour *detailInk = &palette::soft;
};
/// The first four are in the order of `Change`.
inline constexpr NodeStyle nodeStyles[] = {
    {"kept", "", {&palette::keptFill, &palette::kept}},
    {"changed", "~", {&palette::changedFill, &palette::changed, 1.5}},
    {"added", "+", {&palette::addedFill, &palette::added, 2}},
    {"removed", "−", {&palette::removedFill, &palette::removed, 1.5, 5}},
    {"removed transpose",
     "✕",
     {&palette::transposeFill, &palette::transpose, 3},
     &palette::white,
     &palette::white},
};
inline constexpr const NodeStyle &removedTransposeStyle = nodeStyles[4];

constexpr const NodeStyle &styleOf(Change change) { return nodeStyles[static_cast<int>(change)]; }
constexpr const NodeStyle &styleOf(const Node &node) {
  return node.removedTranspose ? removedTransposeStyle : styleOf(node.change);
}
inline std::string cssClassOf(const NodeStyle &style) {
  return llvm::join(llvm::split(style.name, ' '), "-");
}
const Colour &inkOf(view::Tone tone);
Paint edgePaint(const Edge &edge);
Paint regionPaint(Change change);

/// Whether a side shows an edge or a region with this change.
constexpr bool isShownOn(GraphSide side, Change change) {
  return side == GraphSide::Overlay ||
         change != (side == GraphSide::Before ? Change::Added : Change::Removed);
}
/// The label is empty if the side lacks the node.
const std::vector<std::string> &labelOn(GraphSide side, const Node &node);
view::Badge badgeOn(GraphSide side, const Node &node, const view::FunctionView &function,
                    const std::string &base);
/// A ghost outlines where a removed transpose was, provided that a neighbour is left to mark the place.
bool isGhostOn(GraphSide side, const Node &node, const Graph &graph);

// Each of these returns no shapes if the side hides the element. An edge is in the graph's coordinates, and a
// node or a region is relative to the centre of its box.
Shapes drawNode(GraphSide side, const Node &node, const Graph &graph, const view::Badge &badge = {});
Shapes drawEdge(GraphSide side, const Edge &edge);
Shapes drawRegion(GraphSide side, const Region &region);
constexpr Point centreOf(const Box &box) { return {box.x + box.width / 2, box.y + box.height / 2}; }

/// A name, and a sample that is `sampleBox` in size.
using LegendEntry = std::pair<std::string, Shapes>;
inline constexpr Box sampleBox{-14, -8, 28, 16};
Shapes drawSample(const NodeStyle &style);
/// Lists only what the graph has.
std::vector<LegendEntry> legendOf(const Graph &graph, bool withNodeStyles = true);

} // namespace loupe::viz

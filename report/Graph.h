// One laid-out graph of the union of two sides. A view of one side hides what the other alone has.
// Lengths are points, with the origin at the top left.
#pragma once

#include "support/text/Text.h"

#include <optional>
#include <string>
#include <vector>

namespace loupe {

enum class Change { Kept, Changed, Added, Removed };

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
};

/// An op as it stands on one side.
struct OpView {
  /// The user's names for its results: `%sum`, `%a, %b`, or empty.
  std::string value;
  std::string op;
  std::string type;
  /// The operands that the label names instead of drawing edges: constants, arguments and much-used values.
  std::string inlineOperands;
  /// The op's own text, shortened where long.
  std::string text;
  /// The op's position in the whole text of its side.
  Range range;
};

/// An added op has no `before`, and a removed one no `after`.
struct OpPair {
  Change change = Change::Kept;
  std::optional<OpView> before;
  std::optional<OpView> after;
};

struct Node {
  Change change = Change::Kept;
  bool removedTranspose = false;
  /// One op, or the ops of a fold in the order of the text. A huge fold lists only its first and last ops.
  std::vector<OpPair> ops;
  /// How many ops the node stands for, listed or not.
  int64_t opCount = 1;
  /// Set on a fold: its stable name, for `Request::openGroups`.
  std::string group;
  /// Set on a node that an open fold holds: that fold's name.
  std::string openedFrom;
  /// The lines to draw in `labelFont`, and none on a side that lacks the node. The first is bold.
  std::vector<std::string> beforeLabel;
  std::vector<std::string> afterLabel;
  /// The labels start with the name of a layer or a stage, not with an op name.
  bool titled = false;
  /// The `Layer::row` of each layer that it holds whole. Its labels leave a last line free for their cycles.
  std::vector<int> layers;
  /// For a closed layer, in a page's report: an index into `Graph::insides`, or -1.
  int inside = -1;
  /// An index into `Graph::regions`, or -1.
  int region = -1;
  Box box;
};

enum class EdgeKind { Data, LoopCarried, Memory };

struct Edge {
  /// Indices into `Graph::nodes`.
  int from = 0;
  int to = 0;
  EdgeKind kind = EdgeKind::Data;
  /// Never `Changed`.
  Change change = Change::Kept;
  /// A cubic Bézier path: the start, then three points for each segment.
  std::vector<Point> path;
  /// The arrowhead runs from the end of the path to here.
  Point tip;
};

/// The box around the ops of a region. A parent comes before its children.
struct Region {
  Change change = Change::Kept;
  /// Drawn at the top left, inside the box.
  std::string label;
  int parent = -1;
  Box box;
};

struct Graph {
  double width = 0;
  double height = 0;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<Region> regions;
  /// The sides share so little that each is laid out by itself, in the same frame. No node is on both.
  bool apart = false;
  /// The contents of each layer, laid out in advance, because the page can't ask for another layout.
  std::vector<Graph> insides;
};

/// Prepares a graph for showing both sides at once, by putting sides that are `apart` next to each other.
Graph overlaid(Graph graph);

/// Puts `other` into `graph`, moved by `shift`.
void addTo(Graph &graph, Graph other, Point shift);

/// Boxes are sized for a monospaced font of these measures.
inline constexpr struct {
  double size = 12;
  double advance = 7.25;
  double lineHeight = 15;
} labelFont;

} // namespace loupe

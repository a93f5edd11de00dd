// Paints the shapes of viz/writers/Drawing.h as items of a Qt scene.
#pragma once

#include "viz/writers/Drawing.h"

#include <QGraphicsItem>

namespace loupe::gui {

using viz::GraphSide;

void paintShapes(QPainter &painter, const viz::Shapes &shapes, Point origin);

class NodeItem : public QGraphicsItem {
public:
  /// `graph` must outlive the item.
  NodeItem(GraphSide side, const Node &node, const Graph &graph);

  const Node &node() const { return shown; }
  GraphSide side() const { return shownSide; }
  bool isGhost() const { return viz::isGhostOn(shownSide, shown, graph); }
  bool isFocused() const { return focused; }
  void setFocused(bool isIn);
  const view::Badge &badge() const { return cycles; }
  void setBadge(view::Badge latest);
  /// The whole op, or the first ops of a fold.
  QString opText() const;
  /// Returns the tooltip, as rich text.
  QString tip() const;

  QRectF boundingRect() const override;
  void paint(QPainter *painter, const QStyleOptionGraphicsItem *option, QWidget *widget) override;

private:
  GraphSide shownSide;
  const Node &shown;
  const Graph &graph;
  view::Badge cycles;
  viz::Shapes shapes;
  bool focused = false;
};

/// Adds what the side shows, and returns its nodes. `graph` must outlive the items.
std::vector<NodeItem *> populate(QGraphicsScene &scene, const Graph &graph, GraphSide side);

inline QRectF rectOf(const Box &box) { return {box.x, box.y, box.width, box.height}; }

} // namespace loupe::gui

// Draws a laid-out graph: its nodes, edges and regions.
#pragma once

#include "viz/model/View.h"

#include <QGraphicsItem>
#include <QPen>

namespace loupe::gui {

enum class Showing { Before, After, Overlay };

struct NodeLook {
  QString name;
  QString marker;
  QColor fill;
  QPen outline;
  QColor ink;
  QColor faintInk;
};

NodeLook lookOf(Change change, bool removedTranspose);
/// The box, and the marker on its corner.
void paintNodeBox(QPainter &painter, const QRectF &box, const NodeLook &look);
QColor heatWash(double heat);
QPen edgePen(Change change, EdgeKind kind);

class NodeItem : public QGraphicsItem {
public:
  enum { Type = UserType + 1 };

  /// `node` must outlive the item.
  NodeItem(const Node &node, Showing showing);

  const Node &node() const { return shown; }
  /// Where a removed transpose was, on the after side.
  bool isGhost() const { return ghost; }
  bool isFocused() const { return focused; }
  void setFocused(bool isIn);
  const view::Badge &badge() const { return cycles; }
  void setBadge(view::Badge latest);
  /// The whole op, or the first ops of a fold.
  QString opText() const;
  /// Rich text.
  QString tip() const;

  int type() const override { return Type; }
  QRectF boundingRect() const override;
  QPainterPath shape() const override;
  void paint(QPainter *painter, const QStyleOptionGraphicsItem *option, QWidget *widget) override;

private:
  const Node &shown;
  Showing showing;
  QRectF box;
  QStringList label;
  view::Badge cycles;
  bool ghost = false;
  bool focused = false;
};

/// Adds all that is to be shown, and returns its nodes. `graph` must outlive the items.
std::vector<NodeItem *> populate(QGraphicsScene &scene, const Graph &graph, Showing showing);

inline QRectF rectOf(const Box &box) { return {box.x, box.y, box.width, box.height}; }

} // namespace loupe::gui

// Shows one side of a graph or an overlay of both, and handles panning, zooming and clicks.
#pragma once

#include "gui/widgets/GraphItems.h"
#include "report/Report.h"

#include <QGraphicsView>

#include <memory>

namespace loupe::gui {

class GraphView : public QGraphicsView {
  Q_OBJECT
public:
  GraphView();

  /// The comparison has a graph, or is null.
  void showGraph(std::shared_ptr<const Comparison> comparison, GraphSide side);
  const std::vector<NodeItem *> &nodes() const { return nodeItems; }
  void setStale(bool isStale);
  bool isStale() const { return stale; }

  double zoom() const { return transform().m11(); }
  QPointF centre() const;
  void lookAt(QPointF point, double newZoom);
  void zoomBy(double factor, QPointF anchor);
  /// Pans and zooms in step with another view.
  void pairWith(GraphView *other) { twin = other; }
  /// From the next move on, the other view looks this far away from where this one does.
  void setTwinOffset(QPointF offset);

signals:
  /// Null for a click on the background.
  void clicked(const loupe::Node *node);
  /// A fold is to be opened, or closed again.
  void foldToggled(const std::string &group);
  void movedByUser();
  void resized();

protected:
  void mousePressEvent(QMouseEvent *event) override;
  void mouseMoveEvent(QMouseEvent *event) override;
  void mouseReleaseEvent(QMouseEvent *event) override;
  void mouseDoubleClickEvent(QMouseEvent *event) override;
  void contextMenuEvent(QContextMenuEvent *event) override;
  void wheelEvent(QWheelEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;
  bool viewportEvent(QEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;
  void drawForeground(QPainter *painter, const QRectF &rect) override;

private:
  NodeItem *nodeAt(QPoint point) const;
  void toggleFold(const NodeItem *item, bool close);
  void panBy(QPoint pixels);
  void leadTwin();

  std::shared_ptr<const Comparison> shown;
  std::vector<NodeItem *> nodeItems;
  GraphView *twin = nullptr;
  QPointF twinOffset;
  bool stale = false;
  bool dragging = false;
  std::optional<QPoint> grip;
};

} // namespace loupe::gui

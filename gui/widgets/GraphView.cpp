#include "gui/widgets/GraphView.h"

#include <QtWidgets>

namespace loupe::gui {
namespace {

constexpr double leastZoom = 0.01;
constexpr double mostZoom = 4;

} // namespace

GraphView::GraphView() {
  setScene(new QGraphicsScene(this));
  // A few hundred items are scanned faster than an index is built.
  scene()->setItemIndexMethod(QGraphicsScene::NoIndex);
  setFrameShape(NoFrame);
  setRenderHint(QPainter::Antialiasing);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setTransformationAnchor(NoAnchor);
  setResizeAnchor(AnchorViewCenter);
  setInteractive(false);
  setAcceptDrops(false);
  viewport()->setAcceptDrops(false);
}

void GraphView::showGraph(std::shared_ptr<const Comparison> comparison, GraphSide side) {
  nodeItems.clear();
  scene()->clear();
  shown = std::move(comparison);
  if (shown)
    nodeItems = populate(*scene(), *shown->graph, side);
}

void GraphView::setStale(bool isStale) {
  if (std::exchange(stale, isStale) != isStale)
    viewport()->update();
}

void GraphView::drawForeground(QPainter *painter, const QRectF &rect) {
  if (!stale)
    return;
  QColor veil = palette().base().color();
  veil.setAlphaF(0.55F);
  painter->fillRect(rect, veil);
}

QPointF GraphView::centre() const {
  return viewportTransform().inverted().map(QRectF(viewport()->rect()).center());
}

void GraphView::lookAt(QPointF point, double newZoom) {
  if (!shown)
    return;
  newZoom = std::clamp(newZoom, leastZoom, mostZoom);
  // Room to bring any corner to the middle, and no more, so that the graph can't be lost.
  const QSizeF room = QSizeF(viewport()->size()) / newZoom / 2;
  setSceneRect(QRectF(0, 0, shown->graph->width, shown->graph->height)
                   .adjusted(-room.width(), -room.height(), room.width(), room.height()));
  setTransform(QTransform::fromScale(newZoom, newZoom));
  centerOn(point);
  leadTwin();
}

void GraphView::setTwinOffset(QPointF offset) {
  twinOffset = offset;
  twin->twinOffset = -offset;
}

void GraphView::leadTwin() {
  twin->setSceneRect(sceneRect().translated(twinOffset));
  twin->setTransform(transform());
  twin->horizontalScrollBar()->setValue(horizontalScrollBar()->value() + qRound(twinOffset.x() * zoom()));
  twin->verticalScrollBar()->setValue(verticalScrollBar()->value() + qRound(twinOffset.y() * zoom()));
}

void GraphView::zoomBy(double factor, QPointF anchor) {
  const double newZoom = std::clamp(zoom() * factor, leastZoom, mostZoom);
  lookAt(anchor + (centre() - anchor) * zoom() / newZoom, newZoom);
  emit movedByUser();
}

void GraphView::panBy(QPoint pixels) {
  horizontalScrollBar()->setValue(horizontalScrollBar()->value() - pixels.x());
  verticalScrollBar()->setValue(verticalScrollBar()->value() - pixels.y());
  leadTwin();
  emit movedByUser();
}

NodeItem *GraphView::nodeAt(QPoint point) const {
  const auto item = std::ranges::find_if(nodeItems, [at = mapToScene(point)](const NodeItem *each) {
    return rectOf(each->node().box).contains(at);
  });
  return item == nodeItems.end() ? nullptr : *item;
}

void GraphView::mousePressEvent(QMouseEvent *event) {
  if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton)
    grip = event->pos();
}

void GraphView::mouseMoveEvent(QMouseEvent *event) {
  if (!grip || (!dragging && (event->pos() - *grip).manhattanLength() < QApplication::startDragDistance()))
    return;
  if (!std::exchange(dragging, true))
    viewport()->setCursor(Qt::ClosedHandCursor);
  panBy(event->pos() - *std::exchange(grip, event->pos()));
}

void GraphView::mouseReleaseEvent(QMouseEvent *event) {
  const bool click = grip && !dragging && event->button() == Qt::LeftButton;
  grip.reset();
  dragging = false;
  viewport()->unsetCursor();
  if (const NodeItem *item = nodeAt(event->pos()); click)
    emit clicked(item ? &item->node() : nullptr);
}

void GraphView::toggleFold(const NodeItem *item, bool close) {
  if (!item)
    return;
  const Node &node = item->node();
  if (const std::string group = close || node.group.empty() ? node.openedFrom : node.group; !group.empty())
    emit foldToggled(group);
}

void GraphView::mouseDoubleClickEvent(QMouseEvent *event) {
  toggleFold(nodeAt(event->pos()), event->modifiers().testFlag(Qt::ShiftModifier));
}

void GraphView::contextMenuEvent(QContextMenuEvent *event) {
  const NodeItem *item = nodeAt(event->pos());
  if (!item)
    return;
  // Copies, as another graph may arrive while the menu is open.
  const Node &node = item->node();
  QMenu menu;
  for (const auto &[text, group] :
       {std::pair{tr("&Open Fold"), node.group}, {tr("&Fold Again"), node.openedFrom}})
    menu.addAction(text, this, [this, group] { emit foldToggled(group); })->setEnabled(!group.empty());
  menu.addAction(tr("&Copy"), this, [text = item->opText()] { QApplication::clipboard()->setText(text); });
  menu.exec(event->globalPos());
}

void GraphView::wheelEvent(QWheelEvent *event) {
  const bool touchpad =
      event->deviceType() == QInputDevice::DeviceType::TouchPad && !event->pixelDelta().isNull();
  if (touchpad && !event->modifiers().testFlag(Qt::ControlModifier))
    panBy(event->pixelDelta());
  else
    zoomBy(std::pow(1.2, event->angleDelta().y() / 120.0), mapToScene(event->position().toPoint()));
}

void GraphView::keyPressEvent(QKeyEvent *event) {
  constexpr int stride = 60;
  switch (event->key()) {
  case Qt::Key_Left:
  case Qt::Key_Right:
    panBy({event->key() == Qt::Key_Left ? stride : -stride, 0});
    break;
  case Qt::Key_Up:
  case Qt::Key_Down:
    panBy({0, event->key() == Qt::Key_Up ? stride : -stride});
    break;
  case Qt::Key_Return:
  case Qt::Key_Enter:
  case Qt::Key_Backspace:
    if (const auto item = std::ranges::find_if(nodeItems, &NodeItem::isFocused); item != nodeItems.end())
      toggleFold(*item, event->key() == Qt::Key_Backspace);
    break;
  default:
    event->ignore();
  }
}

bool GraphView::viewportEvent(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QGraphicsView::viewportEvent(event);
  const auto *help = static_cast<QHelpEvent *>(event);
  const NodeItem *item = nodeAt(help->pos());
  QToolTip::showText(help->globalPos(), item ? item->tip() : QString(), viewport());
  return true;
}

void GraphView::resizeEvent(QResizeEvent *event) {
  QGraphicsView::resizeEvent(event);
  emit resized();
}

} // namespace loupe::gui

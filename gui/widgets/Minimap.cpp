#include "gui/widgets/Minimap.h"

#include "gui/widgets/Theme.h"

#include <QtWidgets>

namespace loupe::gui {

Minimap::Minimap(GraphView &view) : view(view) {
  setObjectName("minimap");
  setAccessibleName(tr("Minimap"));
  setFixedWidth(56);
  setCursor(Qt::PointingHandCursor);
  for (QScrollBar *bar : {view.horizontalScrollBar(), view.verticalScrollBar()})
    connect(bar, &QScrollBar::valueChanged, this, [this] { update(); });
}

void Minimap::showGraphOf(QSizeF size) {
  whole = size;
  update();
}

QTransform Minimap::fromScene() const {
  return QTransform::fromScale(width() / whole.width(), height() / whole.height());
}

void Minimap::paintEvent(QPaintEvent *) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().alternateBase());
  for (const NodeItem *item : view.nodes()) {
    const Node &node = item->node();
    QRectF box = fromScene().mapRect(rectOf(node.box));
    box.setHeight(std::max(box.height(), 1.5));
    painter.fillRect(box, colourOf(*viz::styleOf(node).paint.stroke, node.change == Change::Kept ? 0.25 : 1));
    if (node.change == Change::Kept)
      painter.fillRect(box, colourOf(viz::palette::heat, item->badge().heat));
  }
  painter.setPen(QPen(colourOf(viz::palette::accent), 2));
  painter.drawRect(fromScene()
                       .mapRect(view.mapToScene(view.viewport()->rect()).boundingRect())
                       .intersected(rect().adjusted(1, 1, -1, -1)));
}

void Minimap::mousePressEvent(QMouseEvent *event) {
  view.lookAt(fromScene().inverted().map(event->position()), view.zoom());
  emit view.movedByUser();
}

} // namespace loupe::gui

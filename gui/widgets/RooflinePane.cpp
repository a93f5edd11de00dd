#include "gui/widgets/RooflinePane.h"

#include "gui/model/Strings.h"
#include "gui/widgets/GraphItems.h"
#include "gui/widgets/Theme.h"

#include <QtWidgets>

namespace loupe::gui {

RooflinePane::RooflinePane(PreviewSession &session) : session(session) {
  setObjectName("roofline");
  setAccessibleName(tr("Roofline"));
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  setMinimumSize(260, 130);
  connect(&session, &PreviewSession::changed, this, qOverload<>(&QWidget::update));
  connect(&session, &PreviewSession::focusChanged, this, qOverload<>(&QWidget::update));
}

viz::Roofline RooflinePane::drawing() const {
  const Preview &preview = session.preview();
  if (!preview.function())
    return {};
  return viz::drawRoofline(*preview.functionView(), preview.results.report->ceilings, width(), height());
}

std::optional<viz::RooflinePoint> RooflinePane::pointAt(QPointF position) const {
  const viz::Roofline roofline = drawing();
  for (const viz::RooflinePoint &point : llvm::reverse(roofline.points))
    if (rectOf(point.box).contains(position))
      return point;
  return std::nullopt;
}

bool RooflinePane::event(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QWidget::event(event);
  const auto *help = static_cast<QHelpEvent *>(event);
  const std::optional<viz::RooflinePoint> point = pointAt(help->pos());
  QToolTip::showText(help->globalPos(), plainTip(qs(point ? point->tooltip : drawing().caption)), this);
  return true;
}

void RooflinePane::paintEvent(QPaintEvent *) {
  const viz::Roofline roofline = drawing();
  QPainter painter(this);
  if (roofline.points.empty()) {
    painter.setPen(colourOf(Tone::Muted));
    if (session.preview().function())
      painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                       session.preview().awaits(Stage::Cost)
                           ? tr("Cycles are not estimated yet.")
                           : tr("No layer has arithmetic and a known limit."));
    return;
  }
  painter.setRenderHint(QPainter::Antialiasing);
  paintShapes(painter, roofline.frame, {});
  for (const viz::RooflinePoint &point : roofline.points)
    paintShapes(painter, point.shapes, {});
  const std::optional<size_t> selected = session.preview().layerIn(session.focus());
  for (const viz::RooflinePoint &point : roofline.points)
    if (point.index == selected)
      paintShapes(painter, {viz::drawRing(point)}, {});
}

void RooflinePane::mousePressEvent(QMouseEvent *event) {
  const Preview &preview = session.preview();
  if (const std::optional<viz::RooflinePoint> point = pointAt(event->position()); point && !session.isStale())
    session.setFocus(preview.focusOnLayer(preview.functionView()->layerRows[point->index].layer->row), this);
}

} // namespace loupe::gui

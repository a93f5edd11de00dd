#include "gui/widgets/PlotPane.h"

#include "gui/model/Strings.h"
#include "gui/widgets/GraphItems.h"
#include "gui/widgets/Theme.h"
#include "viz/writers/Roofline.h"
#include "viz/writers/TimingPlot.h"

#include <QtWidgets>

namespace loupe::gui {

PlotPane::PlotPane(PreviewSession &session, Kind kind) : session(session), kind(kind) {
  setObjectName(kind == Kind::Roofline ? "roofline" : "timings");
  setAccessibleName(kind == Kind::Roofline ? tr("Roofline") : tr("Timings"));
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  setMinimumSize(260, 130);
  connect(&session, &PreviewSession::changed, this, qOverload<>(&QWidget::update));
  connect(&session, &PreviewSession::focusChanged, this, qOverload<>(&QWidget::update));
}

viz::Plot PlotPane::drawing() const {
  const Preview &preview = session.preview();
  if (!preview.function())
    return {};
  const Report &report = *preview.results.report;
  return kind == Kind::Roofline
             ? viz::drawRoofline(*preview.functionView(), report.ceilings, width(), height())
             : viz::drawTimings(*preview.functionView(), report.clock, width(), height());
}

QString PlotPane::whyEmpty() const {
  if (session.preview().awaits(Stage::Cost))
    return tr("Cycles are not estimated yet.");
  return kind == Kind::Roofline ? tr("No layer has arithmetic and a known limit.")
                                : tr("No layer has a timing. Measure runs this code on your board.");
}

std::optional<viz::PlotPoint> PlotPane::pointAt(QPointF position) const {
  const viz::Plot plot = drawing();
  for (const viz::PlotPoint &point : llvm::reverse(plot.points))
    if (rectOf(point.box).contains(position))
      return point;
  return std::nullopt;
}

bool PlotPane::event(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QWidget::event(event);
  const auto *help = static_cast<QHelpEvent *>(event);
  const std::optional<viz::PlotPoint> point = pointAt(help->pos());
  QToolTip::showText(help->globalPos(), plainTip(qs(point ? point->tooltip : drawing().caption)), this);
  return true;
}

void PlotPane::paintEvent(QPaintEvent *) {
  const viz::Plot plot = drawing();
  QPainter painter(this);
  if (plot.points.empty()) {
    painter.setPen(colourOf(Tone::Muted));
    if (session.preview().function())
      painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, whyEmpty());
    return;
  }
  painter.setRenderHint(QPainter::Antialiasing);
  paintShapes(painter, plot.frame, {});
  for (const viz::PlotPoint &point : plot.points)
    paintShapes(painter, point.shapes, {});
  const std::optional<size_t> selected = session.preview().layerIn(session.focus());
  for (const viz::PlotPoint &point : plot.points)
    if (point.index == selected)
      paintShapes(painter, {viz::drawRing(point)}, {});
}

void PlotPane::mousePressEvent(QMouseEvent *event) {
  const Preview &preview = session.preview();
  if (const std::optional<viz::PlotPoint> point = pointAt(event->position()); point && !session.isStale())
    session.setFocus(preview.focusOnLayer(preview.functionView()->layerRows[point->index].layer->row), this);
}

} // namespace loupe::gui

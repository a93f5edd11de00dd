#include "gui/widgets/CycleChart.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Theme.h"
#include "support/text/Numbers.h"

#include <llvm/ADT/STLExtras.h>

#include <QPainter>

namespace loupe::gui {
namespace {

/// Each share has a pattern as well, so that colour is never the only cue.
void fillShare(QPainter &painter, const QRectF &rect, CauseKind kind) {
  static constexpr Qt::BrushStyle patterns[] = {Qt::Dense6Pattern, Qt::BDiagPattern, Qt::FDiagPattern,
                                                Qt::NoBrush,       Qt::HorPattern,   Qt::DiagCrossPattern,
                                                Qt::CrossPattern,  Qt::VerPattern};
  const auto index = static_cast<size_t>(kind);
  painter.fillRect(rect, colourOf(viz::palette::causes[index]));
  painter.fillRect(rect, QBrush(colourOf(viz::palette::white, 0.5), patterns[index]));
}

QString labelOf(const view::ChartBar &bar) {
  return bar.isEnlarged ? "  " + qs(bar.label) : capitalized(qs(bar.label));
}

constexpr size_t keysInRow = 3;

} // namespace

void CycleChart::showFunction(const view::FunctionView *function) {
  bars = function ? function->chart : std::vector<view::ChartBar>();
  QStringList tip;
  for (const view::ChartBar &bar : bars) {
    QStringList parts;
    for (const view::Share &share : bar.shares)
      parts.append(qs(withCommas(share.cycles) + " " + view::causeName(share.kind)));
    tip.append(labelOf(bar) + (bar.isEnlarged ? "" : ": " + parts.join(", ")));
  }
  setToolTip(tip.join('\n'));
  setAccessibleDescription(toolTip());
  const size_t keyRows = bars.empty() ? 0 : llvm::divideCeil(bars.front().shares.size(), keysInRow);
  setFixedHeight(static_cast<int>(bars.size() + keyRows) * rowHeight());
  setHidden(bars.empty());
  update();
}

void CycleChart::paintEvent(QPaintEvent *) {
  if (bars.empty())
    return;
  const QFontMetrics metrics = fontMetrics();
  int labelWidth = 0;
  int64_t most = 1;
  for (const view::ChartBar &bar : bars) {
    labelWidth = std::max(labelWidth, metrics.horizontalAdvance(labelOf(bar)) + 8);
    most = std::max(most, bar.cycles);
  }
  auto figureOf = [](int64_t cycles) { return qs(counted(cycles, "cycle")); };
  const int longest = std::max(1, width() - labelWidth - metrics.horizontalAdvance(figureOf(most)) - 8);

  QPainter painter(this);
  QRectF row(0, 0, width(), rowHeight());
  for (const view::ChartBar &bar : bars) {
    painter.setPen(colourOf(bar.isEnlarged ? Tone::Muted : Tone::Neutral));
    painter.drawText(row, Qt::AlignVCenter, labelOf(bar));
    const double perCycle = longest * bar.length / static_cast<double>(std::max<int64_t>(1, bar.cycles));
    double left = labelWidth;
    for (const view::Share &share : bar.shares) {
      const double length = perCycle * static_cast<double>(share.cycles);
      fillShare(painter, {left, row.top() + 2, length, row.height() - 4}, share.kind);
      left += length;
    }
    if (!bar.isEnlarged)
      painter.drawText(row.adjusted(left + 6, 0, 0, 0), Qt::AlignVCenter, figureOf(bar.cycles));
    row.translate(0, rowHeight());
  }
  painter.setPen(colourOf(Tone::Muted));
  for (const auto &[index, share] : llvm::enumerate(bars.front().shares)) {
    const QRectF key = row.translated(static_cast<int>(index % keysInRow * (width() / keysInRow)), 0);
    fillShare(painter, {key.left(), key.center().y() - 5, 10, 10}, share.kind);
    painter.drawText(key.adjusted(14, 0, 0, 0), Qt::AlignVCenter, qs(view::causeName(share.kind)));
    if ((index + 1) % keysInRow == 0)
      row.translate(0, rowHeight());
  }
}

} // namespace loupe::gui

#include "gui/widgets/CycleChart.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Theme.h"
#include "support/text/Numbers.h"

#include <llvm/ADT/STLExtras.h>

#include <QPainter>

namespace loupe::gui {
namespace {

/// Each share has a pattern as well, so that colour is never the only cue.
void fillShare(QPainter &painter, const QRectF &rect, size_t index) {
  using namespace viz::palette;
  static constexpr std::pair<viz::Colour, Qt::BrushStyle> looks[] = {{permute, Qt::NoBrush},
                                                                     {memory, Qt::BDiagPattern},
                                                                     {arithmetic, Qt::Dense6Pattern},
                                                                     {scalar, Qt::HorPattern},
                                                                     {waits, Qt::VerPattern}};
  const auto &[colour, pattern] = looks[index % std::size(looks)];
  painter.fillRect(rect, colourOf(colour));
  painter.fillRect(rect, QBrush(colourOf(white, 0.5), pattern));
}

} // namespace

void CycleChart::showFunction(const view::FunctionView *function) {
  bars.clear();
  QStringList tip;
  if (function)
    for (const view::SideView &side : function->sides)
      if (const std::optional<Cost> &cost = side.report->cost; cost && side.hasTotals) {
        bars.push_back({capitalized(qs(side.label)), cost->cycles, side.shares});
        QStringList parts;
        for (const view::Share &share : side.shares)
          parts.append(qs(withCommas(share.cycles) + " " + share.name));
        tip.append(bars.back().label + ": " + parts.join(", "));
      }
  setToolTip(tip.join('\n'));
  setAccessibleDescription(toolTip());
  setFixedHeight(static_cast<int>(bars.size() + 1) * rowHeight());
  setHidden(bars.empty());
  update();
}

void CycleChart::paintEvent(QPaintEvent *) {
  if (bars.empty())
    return;
  const QFontMetrics metrics = fontMetrics();
  int labelWidth = 0;
  int64_t most = 1;
  for (const Bar &bar : bars) {
    labelWidth = std::max(labelWidth, metrics.horizontalAdvance(bar.label) + 8);
    most = std::max(most, bar.cycles);
  }
  auto figureOf = [](int64_t cycles) { return qs(counted(cycles, "cycle")); };
  const double perCycle = std::max(1, width() - labelWidth - metrics.horizontalAdvance(figureOf(most)) - 8) /
                          static_cast<double>(most);

  QPainter painter(this);
  painter.setPen(colourOf(Tone::Neutral));
  QRectF row(0, 0, width(), rowHeight());
  for (const Bar &bar : bars) {
    painter.drawText(row, Qt::AlignVCenter, bar.label);
    double left = labelWidth;
    for (const auto &[index, share] : llvm::enumerate(bar.shares)) {
      const double length = perCycle * static_cast<double>(share.cycles);
      fillShare(painter, {left, row.top() + 2, length, row.height() - 4}, index);
      left += length;
    }
    painter.drawText(row.adjusted(left + 6, 0, 0, 0), Qt::AlignVCenter, figureOf(bar.cycles));
    row.translate(0, rowHeight());
  }
  painter.setPen(colourOf(Tone::Muted));
  for (const auto &[index, share] : llvm::enumerate(bars.front().shares)) {
    fillShare(painter, {row.left(), row.center().y() - 5, 10, 10}, index);
    painter.drawText(row.adjusted(14, 0, 0, 0), Qt::AlignVCenter, qs(share.name));
    row.setLeft(row.left() + metrics.horizontalAdvance(qs(share.name)) + 24);
  }
}

} // namespace loupe::gui

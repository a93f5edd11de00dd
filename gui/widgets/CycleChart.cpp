#include "gui/widgets/CycleChart.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Theme.h"
#include "report/Phrases.h"

#include <QPainter>

namespace loupe::gui {
namespace {

struct Share {
  const char *name;
  int64_t CycleShares::*cycles;
  QRgb light;
  QRgb dark;
  /// Tells the shares apart without colour.
  Qt::BrushStyle pattern;
};

constexpr Share shareKinds[] = {
    {"permute", &CycleShares::permute, 0xcf222e, 0xf85149, Qt::BDiagPattern},
    {"memory", &CycleShares::memory, 0x0969da, 0x4493f8, Qt::NoBrush},
    {"arithmetic", &CycleShares::arithmetic, 0xd4a72c, 0xd29922, Qt::VerPattern},
    {"scalar", &CycleShares::scalar, 0xafb8c1, 0x6e7681, Qt::NoBrush},
};

void fillShare(QPainter &painter, const QRectF &rect, const Share &share) {
  painter.fillRect(rect, themed(share.light, share.dark));
  painter.fillRect(rect, QBrush(QColor(255, 255, 255, 130), share.pattern));
}

} // namespace

void CycleChart::showFunction(const FunctionReport *function) {
  bars.clear();
  QStringList tip;
  if (function)
    for (const Side side : sidesOf(*function))
      if (const std::optional<Cost> &cost = function->side(side).cost) {
        bars.push_back({capitalized(qs(sideLabel(*function, side))), cost->cycles, cost->shares});
        QStringList parts;
        for (const Share &share : shareKinds)
          parts.append(qs(withCommas(cost->shares.*share.cycles)) + " " + share.name);
        tip.append(bars.back().label + ": " + parts.join(", "));
      }
  setToolTip(tip.join('\n'));
  setAccessibleDescription(toolTip());
  setFixedHeight(static_cast<int>(bars.size() + 1) * rowHeight());
  setHidden(bars.empty());
  update();
}

void CycleChart::paintEvent(QPaintEvent *) {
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
  painter.setPen(colourOf(Tone::Plain));
  QRectF row(0, 0, width(), rowHeight());
  for (const Bar &bar : bars) {
    painter.drawText(row, Qt::AlignVCenter, bar.label);
    double left = labelWidth;
    for (const Share &share : shareKinds) {
      const double length = perCycle * static_cast<double>(bar.shares.*share.cycles);
      fillShare(painter, {left, row.top() + 2, length, row.height() - 4}, share);
      left += length;
    }
    painter.drawText(row.adjusted(left + 6, 0, 0, 0), Qt::AlignVCenter, figureOf(bar.cycles));
    row.translate(0, rowHeight());
  }
  painter.setPen(colourOf(Tone::Muted));
  for (const Share &share : shareKinds) {
    fillShare(painter, {row.left(), row.center().y() - 5, 10, 10}, share);
    painter.drawText(row.adjusted(14, 0, 0, 0), Qt::AlignVCenter, share.name);
    row.setLeft(row.left() + metrics.horizontalAdvance(share.name) + 24);
  }
}

} // namespace loupe::gui

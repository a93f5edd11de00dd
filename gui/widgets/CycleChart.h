// A bar for each side, split by where its cycles go.
#pragma once

#include "viz/model/View.h"

#include <QWidget>

namespace loupe::gui {

class CycleChart : public QWidget {
public:
  void showFunction(const view::FunctionView *function);

protected:
  void paintEvent(QPaintEvent *event) override;

private:
  int rowHeight() const { return fontMetrics().height() + 4; }

  std::vector<view::ChartBar> bars;
};

} // namespace loupe::gui

// An overview of a model's graph that shows the slow layers, the changed layers and the visible part.
#pragma once

#include "gui/widgets/GraphView.h"

namespace loupe::gui {

class Minimap : public QWidget {
public:
  explicit Minimap(GraphView &view);

  void showGraphOf(QSizeF size);

protected:
  void paintEvent(QPaintEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseMoveEvent(QMouseEvent *event) override { mousePressEvent(event); }

private:
  /// The two axes are scaled separately, because a graph is far taller than it is wide.
  QTransform fromScene() const;

  GraphView &view;
  QSizeF whole{1, 1};
};

} // namespace loupe::gui

// A whole model in a strip: where its dear and its changed layers are, and which part is in view.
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
  /// It stretches the graph, which is far taller than wide.
  QTransform fromScene() const;

  GraphView &view;
  QSizeF whole{1, 1};
};

} // namespace loupe::gui

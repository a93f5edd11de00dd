// The roofline of the layers. A dot selects its layer.
#pragma once

#include "gui/model/PreviewSession.h"
#include "viz/writers/Roofline.h"

#include <QWidget>

namespace loupe::gui {

class RooflinePane : public QWidget {
public:
  explicit RooflinePane(PreviewSession &session);

  /// What is drawn at the present size.
  viz::Roofline drawing() const;

protected:
  bool event(QEvent *event) override;
  void paintEvent(QPaintEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;

private:
  std::optional<viz::RooflinePoint> pointAt(QPointF position) const;

  PreviewSession &session;
};

} // namespace loupe::gui

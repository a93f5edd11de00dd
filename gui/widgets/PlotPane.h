// A plot of the layers. A dot selects its layer.
#pragma once

#include "gui/model/PreviewSession.h"
#include "viz/writers/Plot.h"

#include <QWidget>

namespace loupe::gui {

class PlotPane : public QWidget {
public:
  enum class Kind { Roofline, Timings };

  PlotPane(PreviewSession &session, Kind kind);

  /// What is drawn at the present size.
  viz::Plot drawing() const;

protected:
  bool event(QEvent *event) override;
  void paintEvent(QPaintEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;

private:
  std::optional<viz::PlotPoint> pointAt(QPointF position) const;
  QString whyEmpty() const;

  PreviewSession &session;
  Kind kind;
};

} // namespace loupe::gui

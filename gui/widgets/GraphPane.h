// The graphs of the preview, side by side or overlaid, with their controls and legend.
#pragma once

#include "gui/model/PreviewSession.h"
#include "gui/widgets/GraphView.h"

class QComboBox;
class QLineEdit;
class QStackedLayout;
class QToolBar;

namespace loupe::gui {

class Legend;
class Minimap;
class ToneLabel;

/// Its `actions()` belong in a menu.
class GraphPane : public QWidget {
public:
  explicit GraphPane(PreviewSession &session);

private:
  /// A graph is identified by its step, its function and the index of its comparison.
  using GraphIdentity = std::tuple<std::optional<StepChoice>, FunctionId, size_t>;
  using NodeFilter = std::function<bool(const Node &)>;

  GraphIdentity subject() const;
  QToolBar *makeToolBar();
  QWidget *makeViews();
  void showSession();
  void showGraph();
  void showTitles();
  void showBadges();
  void showFocus(const QObject *origin);

  double fittingZoom() const;
  double openingZoom() const;
  void fit();
  void frameChanges();
  std::vector<const Node *> nodesFromTop(const NodeFilter &wanted) const;
  GraphView &viewOf(const Node &node) const;
  void reveal(const Node &node);
  /// Selects the next node after the selected one, from the top down, and says which of how many it is.
  std::pair<size_t, size_t> stepThrough(const NodeFilter &wanted, bool backward);
  void search(bool backward);
  void select(const Node *node);
  void toggleFold(const std::string &group);

  PreviewSession &session;
  std::array<GraphView *, 2> views;
  std::array<ToneLabel *, 2> titles;
  QStackedLayout *pages;
  ToneLabel *placeholder;
  QComboBox *bases;
  QAction *basesAction = nullptr;
  QAction *overlay = nullptr;
  QAction *nextTranspose = nullptr;
  QLineEdit *searchField;
  ToneLabel *searchResult;
  Legend *legend = nullptr;
  Minimap *minimap = nullptr;

  /// `drawn` is `source`, except in an overlay of sides that were laid out separately.
  std::shared_ptr<const Comparison> source;
  std::shared_ptr<const Comparison> drawn;
  /// The `Layer::row` that a model opens on.
  int leadingLayer = -1;
  const Node *selected = nullptr;
  /// The graph that the user last panned or zoomed. The view is not reframed while that graph is shown.
  std::optional<GraphIdentity> movedIn;
  std::string toggledGroup;
};

} // namespace loupe::gui

#include "gui/widgets/GraphPane.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Minimap.h"
#include "gui/widgets/Theme.h"

#include <QtWidgets>

#include <set>

namespace loupe::gui {
namespace {

constexpr double readableZoom = 0.8;
constexpr double barelyReadableZoom = 0.6;

constexpr QSizeF everything(1e9, 1e9);

/// Returns a rectangle around the first node, and around each later node that still fits in `room`.
QRectF boundsOf(const std::vector<const Node *> &nodes, QSizeF room) {
  QRectF bounds;
  for (const Node *node : nodes)
    if (const QRectF grown = bounds.united(rectOf(node->box).adjusted(-10, -10, 10, 10));
        bounds.isNull() || (grown.width() <= room.width() && grown.height() <= room.height()))
      bounds = grown;
  return bounds;
}

bool mentions(const Node &node, const QString &words) {
  auto has = [&](const std::optional<OpView> &op) {
    return op && qs(op->value + " " + op->op + " " + op->type + " " + op->text)
                     .contains(words, Qt::CaseInsensitive);
  };
  if (node.titled && qs(llvm::join(node.afterLabel, " ")).contains(words, Qt::CaseInsensitive))
    return true;
  return std::ranges::any_of(node.ops,
                             [&](const OpPair &pair) { return has(pair.before) || has(pair.after); });
}

} // namespace

class Legend : public QWidget {
public:
  Legend() { setFixedHeight(fontMetrics().height() + 12); }

  std::vector<viz::LegendEntry> entries;

protected:
  void paintEvent(QPaintEvent *) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colourOf(Tone::Muted));
    double left = 14;
    for (const auto &[name, sample] : entries) {
      const int nameWidth = fontMetrics().horizontalAdvance(qs(name));
      if (left + 30 + nameWidth > width())
        return;
      painter.setTransform(QTransform::fromTranslate(left + 11, height() / 2.0 + 1).scale(0.8, 0.8));
      paintShapes(painter, sample, {});
      painter.resetTransform();
      painter.drawText(QRectF(left + 30, 0, nameWidth + 2, height()), Qt::AlignVCenter, qs(name));
      left += nameWidth + 50;
    }
  }
};

GraphPane::GraphPane(PreviewSession &session)
    : session(session), views{new GraphView, new GraphView}, titles{new ToneLabel, new ToneLabel},
      pages(new QStackedLayout), placeholder(new ToneLabel), bases(new QComboBox), searchField(new QLineEdit),
      searchResult(new ToneLabel) {
  placeholder->setObjectName("placeholder");
  placeholder->setAlignment(Qt::AlignCenter);
  placeholder->setMargin(24);
  placeholder->setBackgroundRole(QPalette::Base);
  placeholder->setAutoFillBackground(true);

  QToolBar *bar = makeToolBar();
  QWidget *both = makeViews();
  setLayout(pages);
  pages->addWidget(stacked({placeholder}, placeholder));
  pages->addWidget(stacked({bar, both, legend = new Legend}, both));

  connect(&session, &PreviewSession::changed, this, &GraphPane::showSession);
  connect(&session, &PreviewSession::focusChanged, this, &GraphPane::showFocus);
}

QToolBar *GraphPane::makeToolBar() {
  auto *bar = new QToolBar;
  bar->setIconSize({16, 16});
  bases->setObjectName("base");
  bases->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  connect(bases, &QComboBox::activated, this, [this](int index) { session.showComparison(index); });
  basesAction = bar->addWidget(bases);

  auto add = [&](const QString &icon, const QString &text, const QKeySequence &key, auto slot) {
    QAction *action = addAction(icon.isEmpty() ? QIcon() : actionIcon(icon), text, key, this, slot);
    action->setToolTip(action->iconText() + " (" + key.toString(QKeySequence::NativeText) + ")");
    bar->addAction(action);
    return action;
  };
  overlay = add("", tr("&Overlay"), tr("Ctrl+L"), [this] { showGraph(); });
  overlay->setObjectName("overlay");
  overlay->setCheckable(true);
  bar->addSeparator();
  add("minus", tr("Zoom O&ut"), QKeySequence::ZoomOut,
      [this] { views[0]->zoomBy(1 / 1.25, views[0]->centre()); });
  add("plus", tr("Zoom &In"), QKeySequence::ZoomIn, [this] {
    views[0]->zoomBy(1.25, views[0]->centre());
  })->setShortcuts({QKeySequence::ZoomIn, tr("Ctrl+=")});
  add("fit", tr("&Fit"), tr("Ctrl+0"), [this] { fit(); });
  bar->addSeparator();
  nextTranspose = add("transpose", tr("Next Removed &Transpose"), tr("Ctrl+T"),
                      [this] { stepThrough(&Node::removedTranspose, false); });
  static_cast<QToolButton *>(bar->widgetForAction(nextTranspose))
      ->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  addAction(tr("&Search the Graph"), tr("Ctrl+Shift+F"), this, [this] {
    searchField->setFocus();
    searchField->selectAll();
  });

  searchResult->setObjectName("matches");
  searchResult->setWordWrap(false);
  searchResult->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  searchResult->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  searchResult->setIndent(6);
  searchResult->say(" ");
  bar->addWidget(searchResult);
  searchField->setObjectName("graphSearch");
  searchField->setPlaceholderText(tr("Search ops, values, types"));
  searchField->setMaximumWidth(200);
  bar->addWidget(searchField);
  connect(searchField, &QLineEdit::textEdited, this, [this] {
    selected = nullptr;
    search(false);
  });
  connect(&session, &PreviewSession::fileReplaced, this, [this] {
    searchField->clear();
    search(false);
  });
  connect(searchField, &QLineEdit::returnPressed, this,
          [this] { search(QApplication::keyboardModifiers().testFlag(Qt::ShiftModifier)); });
  return bar;
}

QWidget *GraphPane::makeViews() {
  auto *both = new QWidget;
  auto *row = new QHBoxLayout(both);
  row->setContentsMargins({});
  row->setSpacing(3);
  for (const int index : {0, 1}) {
    GraphView *view = views[index];
    view->setObjectName(index == 0 ? "beforeGraph" : "afterGraph");
    view->setAccessibleName(index == 0 ? tr("Graph before") : tr("Graph after"));
    view->pairWith(views[1 - index]);
    connect(view, &GraphView::clicked, this, &GraphPane::select);
    connect(view, &GraphView::foldToggled, this, &GraphPane::toggleFold);
    connect(view, &GraphView::movedByUser, this, [this] { movedIn = subject(); });
    connect(view, &GraphView::resized, this, [this] {
      if (movedIn)
        views[0]->lookAt(views[0]->centre(), views[0]->zoom());
      else
        frameChanges();
    });

    ToneLabel *title = titles[index];
    title->setObjectName(view->objectName() + "Title");
    title->setWordWrap(false);
    title->setMargin(3);
    title->setAlignment(Qt::AlignCenter);
    title->setBackgroundRole(QPalette::AlternateBase);
    title->setAutoFillBackground(true);
    QWidget *side = stacked({title, view}, view);
    side->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row->addWidget(side, 1);
  }
  row->addWidget(minimap = new Minimap(*views[0]));
  return both;
}

GraphPane::GraphIdentity GraphPane::subject() const {
  const FunctionReport *function = session.preview().function();
  return {session.showsWhole() ? std::nullopt : session.choiceOf(session.currentStep()),
          function ? function->id : FunctionId(), session.preview().comparisonIndex};
}

void GraphPane::showSession() {
  const Preview &preview = session.preview();
  // The old graph stays until the new one is laid out, which avoids flicker.
  const bool layingOut = preview.awaits(Stage::Graphs);
  if (const auto latest = preview.graph() ? preview.comparison() : nullptr; latest != source && !layingOut) {
    source = latest;
    showGraph();
  }
  pages->setCurrentIndex(drawn ? 1 : 0);
  for (QAction *action : actions())
    action->setEnabled(drawn != nullptr);
  if (drawn) {
    nextTranspose->setEnabled(std::ranges::any_of(drawn->graph->nodes, &Node::removedTranspose));
    overlay->setEnabled(!preview.function()->profiled);
    showTitles();
    showBadges();
    return;
  }

  const Status &status = session.status();
  if (const QString activity = session.activity(); !activity.isEmpty() && (layingOut || !preview.function()))
    placeholder->say(activity, Tone::Muted);
  else if (preview.function())
    placeholder->say(tr("No graph: %1").arg(qs(preview.comparison()->graphError)), Tone::Unknown);
  else
    placeholder->say(status.message, status.state == Status::Failed || status.state == Status::TextHasErrors
                                         ? Tone::Bad
                                         : Tone::Muted);
}

void GraphPane::showTitles() {
  const Preview &preview = session.preview();
  const view::FunctionView &function = *preview.functionView();
  const Status::State state = session.status().state;
  const bool stale = session.isStale() && state != Status::Working && state != Status::Applied;
  const bool updating = state == Status::Working || preview.awaits(Stage::Graphs);
  const QString before = qs(function.side(preview.comparison()->base).title);
  const QString after = qs(function.side(afterSide).title);
  const QStringList texts{
      overlay->isChecked() && !function.report->profiled ? before + "   →   " + after : before, after};
  for (const int index : {0, 1}) {
    views[index]->setStale(stale || preview.awaits(Stage::Graphs));
    titles[index]->say(stale      ? tr("Stale: %1").arg(texts[index])
                       : updating ? tr("Updating…")
                                  : capitalized(texts[index]),
                       stale      ? Tone::Unknown
                       : updating ? Tone::Muted
                                  : Tone::Neutral);
  }

  QStringList choices;
  for (const Comparison &comparison : function.report->comparisons)
    choices.append(capitalized(qs(function.side(comparison.base).label)) + tr(" → after"));
  bases->setToolTip(qs(llvm::join(function.baselines, " ")));
  if (bases->count() != choices.size()) {
    bases->clear();
    bases->addItems(choices);
  }
  bases->setCurrentIndex(static_cast<int>(preview.comparisonIndex));
  basesAction->setVisible(choices.size() > 1);
}

void GraphPane::showBadges() {
  if (source != session.preview().comparison())
    return;
  const view::FunctionView &function = *session.preview().functionView();
  for (const GraphView *view : views)
    for (NodeItem *item : view->nodes())
      item->setBadge(viz::badgeOn(item->side(), item->node(), function, drawn->base));
  minimap->setVisible(function.report->isModel);
  minimap->showGraphOf({drawn->graph->width, drawn->graph->height});
  const int leading =
      function.report->isModel && !function.layerRows.empty() ? function.layerRows.front().layer->row : -1;
  if (std::exchange(leadingLayer, leading) != leading && !movedIn)
    frameChanges();
}

void GraphPane::showGraph() {
  const bool single = overlay->isChecked() || (source && session.preview().function()->profiled);
  const QPointF centre = views[0]->centre();
  selected = nullptr;
  drawn = source;
  if (single && source && source->graph->apart) {
    auto joined = std::make_shared<Comparison>(*source);
    joined->graph = overlaid(*source->graph);
    drawn = joined;
  }
  views[0]->showGraph(drawn, single ? GraphSide::Overlay : GraphSide::Before);
  views[1]->showGraph(single ? nullptr : drawn, GraphSide::After);
  views[1]->parentWidget()->setHidden(single);
  if (!drawn)
    return;
  legend->entries = viz::legendOf(*drawn->graph, /*withNodeStyles=*/!session.showsProfile());
  legend->update();
  showTitles();
  showBadges();
  showFocus(this);
  if (movedIn != subject())
    movedIn.reset();
  const std::string group = std::exchange(toggledGroup, "");
  const auto toggled = std::ranges::find_if(drawn->graph->nodes, [&](const Node &node) {
    return !group.empty() && (node.group == group || node.openedFrom == group);
  });
  if (toggled != drawn->graph->nodes.end())
    viewOf(*toggled).lookAt(rectOf(toggled->box).center(), views[0]->zoom());
  else if (movedIn)
    views[0]->lookAt(centre, views[0]->zoom());
  else
    frameChanges();
}

double GraphPane::fittingZoom() const {
  const QSize room = views[0]->viewport()->size() - QSize(12, 12);
  return std::min({1.15, room.width() / drawn->graph->width, room.height() / drawn->graph->height});
}

void GraphPane::fit() {
  views[0]->setTwinOffset({});
  views[0]->lookAt({drawn->graph->width / 2, drawn->graph->height / 2}, fittingZoom());
  movedIn = subject();
}

double GraphPane::openingZoom() const {
  if (fittingZoom() >= barelyReadableZoom)
    return fittingZoom();
  const QSizeF pixels = views[0]->viewport()->size();
  const QRectF transposes = boundsOf(nodesFromTop(&Node::removedTranspose), everything);
  const double forTransposes = 0.99 * std::min(pixels.width() / std::max(1.0, transposes.width()),
                                               pixels.height() / std::max(1.0, transposes.height()));
  return forTransposes >= barelyReadableZoom ? std::min(forTransposes, readableZoom) : readableZoom;
}

// The whole graph if it can be read that small; otherwise as much as fits around the removed transposes,
// then the removed, the added and the changed ops.
void GraphPane::frameChanges() {
  if (!drawn)
    return;
  const Graph &graph = *drawn->graph;
  const double zoom = openingZoom();
  const QSizeF room = QSizeF(views[0]->viewport()->size()) / zoom;
  std::vector<const Node *> nodes =
      nodesFromTop([](const Node &node) { return node.change != Change::Kept; });
  std::ranges::stable_sort(nodes, std::greater(), &Node::change);
  const auto leads = [this](const Node &node) { return llvm::is_contained(node.layers, leadingLayer); };
  const std::vector<const Node *> leading = nodesFromTop(leads);
  if (!leading.empty()) {
    std::erase_if(nodes, [](const Node *node) { return !node->removedTranspose; });
    llvm::append_range(nodes, leading);
  }
  std::ranges::stable_partition(nodes, &Node::removedTranspose);

  const QRectF band = boundsOf(nodes, {everything.width(), room.height()});
  auto inBand = [&](const Node *node) { return band.contains(rectOf(node->box)); };
  auto middle = [](double point, double seen, double whole) {
    return seen >= whole ? whole / 2 : std::clamp(point, seen / 2, whole - seen / 2);
  };
  // Sides that lie too far apart for one window each get their own part of the graph.
  auto middleOf = [&](GraphSide side) {
    std::vector<const Node *> own = nodes;
    std::erase_if(
        own, [&](const Node *node) { return !overlay->isChecked() && viz::labelOn(side, *node).empty(); });
    QPointF point = band.center();
    if (!own.empty() && std::ranges::none_of(own, inBand)) {
      point = boundsOf(own, room).center();
    } else if (!own.empty() && band.width() > room.width()) {
      std::erase_if(own, std::not_fn(inBand));
      point.setX(boundsOf(own, room).center().x());
    }
    return QPointF(middle(point.x(), room.width(), graph.width),
                   middle(point.y(), room.height(), graph.height));
  };
  const QPointF before = middleOf(GraphSide::Before);
  // A model's sides must show the same layers.
  views[0]->setTwinOffset(leading.empty() || graph.apart ? middleOf(GraphSide::After) - before : QPointF());
  views[0]->lookAt(before, zoom);
}

std::vector<const Node *> GraphPane::nodesFromTop(const NodeFilter &wanted) const {
  std::vector<const Node *> nodes;
  for (const Node &node : drawn->graph->nodes)
    if (wanted(node))
      nodes.push_back(&node);
  std::ranges::stable_sort(nodes, {}, [](const Node *node) { return node->box.y + node->box.height / 2; });
  return nodes;
}

GraphView &GraphPane::viewOf(const Node &node) const {
  return *views[node.beforeLabel.empty() && !overlay->isChecked() ? 1 : 0];
}

void GraphPane::reveal(const Node &node) {
  GraphView &view = viewOf(node);
  if (view.zoom() >= readableZoom / 2 &&
      view.viewport()->rect().contains(view.mapFromScene(rectOf(node.box)).boundingRect()))
    return;
  view.lookAt(rectOf(node.box).center(), std::max(view.zoom(), readableZoom));
  movedIn = subject();
}

std::pair<size_t, size_t> GraphPane::stepThrough(const NodeFilter &wanted, bool backward) {
  const std::vector<const Node *> nodes = nodesFromTop(wanted);
  if (nodes.empty())
    return {};
  const size_t at = std::ranges::find(nodes, selected) - nodes.begin();
  const size_t next = at == nodes.size() ? 0 : (at + (backward ? nodes.size() - 1 : 1)) % nodes.size();
  select(nodes[next]);
  reveal(*nodes[next]);
  return {next + 1, nodes.size()};
}

void GraphPane::search(bool backward) {
  const QString words = searchField->text().trimmed();
  if (words.isEmpty() || !drawn) {
    searchResult->say(" ");
    return;
  }
  const auto [position, count] =
      stepThrough([&](const Node &node) { return mentions(node, words); }, backward);
  searchResult->say(count == 0 ? tr("Not found") : tr("%1 of %2").arg(position).arg(count),
                    count == 0 ? Tone::Bad : Tone::Muted);
}

void GraphPane::select(const Node *node) {
  selected = node;
  if (source != session.preview().comparison())
    return;
  Focus focus = node ? session.preview().focusOnOps(node->ops) : Focus{};
  if (session.isStale())
    focus.source = {};
  session.setFocus(std::move(focus), this);
}

void GraphPane::toggleFold(const std::string &group) {
  toggledGroup = group;
  movedIn = subject();
  session.toggleGroup(toggledGroup);
}

void GraphPane::showFocus(const QObject *origin) {
  if (!drawn)
    return;
  const LineSet &before = session.focus().on(drawn->base);
  const LineSet &after = session.focus().on(afterSide);
  // A node of many layers lists only some of its ops.
  std::set<int> rows;
  if (const FunctionReport *function = session.preview().function(); function && drawn->base == beforeSide)
    for (const Layer &layer : function->before.layers)
      if (before.contains(layer.range.line))
        rows.insert(layer.row);
  auto isFocused = [&](const Node &node) {
    if (llvm::any_of(node.layers, [&](int row) { return rows.contains(row); }))
      return true;
    return std::ranges::any_of(node.ops, [&](const OpPair &pair) {
      return (pair.before && before.contains(pair.before->range.line)) ||
             (pair.after && after.contains(pair.after->range.line));
    });
  };
  for (const GraphView *view : views)
    for (NodeItem *item : view->nodes())
      item->setFocused(isFocused(item->node()));
  std::vector<const Node *> nodes = nodesFromTop(isFocused);
  if (origin == this || nodes.empty())
    return;
  // The op itself, rather than the first of those that it became.
  std::ranges::stable_partition(nodes, [](const Node *node) { return node->change != Change::Added; });
  reveal(*(selected = nodes.front()));
}

} // namespace loupe::gui

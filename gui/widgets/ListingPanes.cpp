#include "gui/widgets/ListingPanes.h"

#include "gui/model/ListingModel.h"
#include "gui/model/PreviewSession.h"
#include "gui/model/Strings.h"
#include "gui/widgets/FindBar.h"
#include "gui/widgets/Syntax.h"
#include "gui/widgets/Theme.h"
#include "support/text/Numbers.h"

#include <QtWidgets>

namespace loupe::gui {
namespace {

class CodeDelegate : public QStyledItemDelegate {
public:
  CodeDelegate(Language language, QObject *parent) : QStyledItemDelegate(parent), language(language) {}

  void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override {
    const auto kind = static_cast<DiffKind>(index.data(ListingModel::DiffKindRole).toInt());
    const QString gutterText = index.data(ListingModel::GutterRole).toString();
    QRect gutter = option.rect;
    gutter.setWidth(option.fontMetrics.horizontalAdvance(gutterText) + 12);
    const QColor tint = kind == DiffKind::Added     ? colourOf(viz::palette::addedFill)
                        : kind == DiffKind::Removed ? colourOf(viz::palette::removedFill)
                                                    : option.palette.alternateBase().color();
    painter->fillRect(kind == DiffKind::Same ? gutter : option.rect, tint);
    const double heat = index.data(ListingModel::HeatRole).toDouble();
    painter->fillRect(gutter, shadeOf(heat));
    if (index.data(ListingModel::FocusedRole).toBool() || option.state.testFlag(QStyle::State_Selected)) {
      painter->fillRect(option.rect.adjusted(gutter.width(), 0, 0, 0), colourOf(viz::palette::accentFill));
      painter->fillRect(gutter.adjusted(gutter.width() - 3, 0, 0, 0), colourOf(viz::palette::accent));
    }
    painter->setFont(option.font);
    painter->setPen(colourOf(heat > 0.3 ? Tone::Neutral : Tone::Muted));
    painter->drawText(gutter.adjusted(4, 0, 0, 0), Qt::AlignVCenter, gutterText);

    QTextLayout layout(index.data().toString(), option.font);
    if (kind != DiffKind::Skipped) {
      layout.setFormats(highlight(layout.text(), language));
      painter->setPen(colourOf(Tone::Neutral));
    }
    layout.beginLayout();
    layout.createLine();
    layout.endLayout();
    layout.draw(painter, QPointF(gutter.right() + 5, option.rect.top()));
  }

private:
  Language language;
};

/// This is a table of one column, because only a table lays out many rows in constant time.
class ListingView : public QTableView {
public:
  ListingView(PreviewSession &session, Language language) : session(session) {
    setFont(codeFont());
    setModel(&lines);
    setItemDelegate(new CodeDelegate(language, this));
    setFrameShape(NoFrame);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionMode(ContiguousSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    horizontalHeader()->hide();
    horizontalHeader()->setStretchLastSection(true);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 1);

    connect(&lines, &QAbstractItemModel::modelReset, this, [this] {
      const qsizetype gutter = lines.index(0).data(ListingModel::GutterRole).toString().size();
      const int width =
          static_cast<int>(lines.widestRow() + gutter + 4) * (fontMetrics().horizontalAdvance("mm") + 1) / 2;
      horizontalHeader()->setMinimumSectionSize(width);
      setColumnWidth(0, width);
      // Later, as the rows have no places yet.
      QTimer::singleShot(0, this, [this] {
        scrollTo(lines.index(lines.openingRow()), PositionAtTop);
        scrollToFocus();
      });
    });
    connect(&session, &PreviewSession::focusChanged, this, [this](const QObject *origin) {
      lines.setFocus(this->session.focus());
      if (origin == this)
        return;
      clearSelection();
      scrollToFocus();
    });
  }

  /// Keeps the horizontal position: each row is wider than the view.
  void scrollTo(const QModelIndex &index, ScrollHint hint) override {
    const int left = horizontalScrollBar()->value();
    QTableView::scrollTo(index, hint);
    horizontalScrollBar()->setValue(left);
  }

  bool findRow(const QString &words, FindBar::From from) {
    const int count = lines.rowCount(), step = from == FindBar::From::Previous ? count - 1 : 1;
    int row = std::max(0, currentIndex().row()) + (from == FindBar::From::Here ? 0 : step);
    for (int tried = 0; tried < count; ++tried, row += step) {
      row %= count;
      if (lines.index(row).data().toString().contains(words, Qt::CaseInsensitive)) {
        selectionModel()->setCurrentIndex(lines.index(row), QItemSelectionModel::ClearAndSelect);
        return true;
      }
    }
    return false;
  }

  ListingModel lines;

protected:
  void selectionChanged(const QItemSelection &selected, const QItemSelection &deselected) override {
    QTableView::selectionChanged(selected, deselected);
    if (!selectionModel()->hasSelection() || !currentIndex().isValid() || session.isStale())
      return;
    const auto [side, line] = lines.lineAt(currentIndex().row());
    session.setFocus(session.preview().focusOnLine(side, line), this);
  }

  void keyPressEvent(QKeyEvent *event) override {
    if (!event->matches(QKeySequence::Copy)) {
      QTableView::keyPressEvent(event);
      return;
    }
    QModelIndexList rows = selectedIndexes();
    std::sort(rows.begin(), rows.end());
    QString text;
    for (const QModelIndex &row : rows)
      text += row.data().toString() + '\n';
    QApplication::clipboard()->setText(text);
  }

  void showEvent(QShowEvent *event) override {
    QTableView::showEvent(event);
    scrollToFocus();
  }

public:
  void scrollToFocus() {
    if (!isVisible())
      return;
    if (const QModelIndex hot = lines.focusedInHotLoop(); hot.isValid())
      scrollTo(hot, PositionAtTop);
    else if (const QModelIndex row = lines.firstFocused();
             row.isValid() && !viewport()->rect().intersects(visualRect(row)))
      scrollTo(row, PositionAtCenter);
  }

private:
  PreviewSession &session;
};

/// Stacks the header, the listing and a find bar.
QWidget *paneOf(ListingView *listing, const QWidgetList &header = {}) {
  auto *finder =
      new FindBar(listing->objectName() + "Find", listing, std::bind_front(&ListingView::findRow, listing));
  QWidget *pane = stacked(header + QWidgetList{listing, finder}, listing);
  pane->setFocusProxy(listing);
  return pane;
}

/// Returns the side's slowest layer in the selected row, or of all where nothing is selected.
const Layer *layerToOpen(const PreviewSession &session, const SideReport &side) {
  const std::optional<size_t> index = session.preview().layerIn(session.focus());
  if (!index)
    return view::slowestLayer(side);
  const Layer *slowest = nullptr;
  for (const Layer &layer : side.layers)
    if (layer.row == session.preview().functionView()->layerRows[*index].layer->row &&
        (!slowest || layer.cycles > slowest->cycles))
      slowest = &layer;
  return slowest;
}

} // namespace

QWidget *makeDiffPane(PreviewSession &session) {
  auto *listing = new ListingView(session, Language::Mlir);
  listing->setObjectName("diff");
  listing->setAccessibleName(QObject::tr("IR diff"));
  QObject::connect(
      &session, &PreviewSession::changed, listing,
      [listing, &session, last = std::pair<ReportPtr, std::shared_ptr<const Comparison>>()]() mutable {
        const Preview &preview = session.preview();
        listing->lines.showDiff(preview.comparison());
        if (const std::pair shown(preview.results.report, preview.comparison());
            std::exchange(last, shown) != shown && preview.function())
          listing->lines.shadeDiff(*preview.functionView());
      });
  return paneOf(listing);
}

QWidget *makeAssemblyPane(PreviewSession &session) {
  auto *listing = new ListingView(session, Language::Assembly);
  listing->setToolTip(QObject::tr("Before each instruction: how often it runs in one call, and its cycles"));
  listing->setObjectName("assembly");
  listing->setAccessibleName(QObject::tr("Assembly"));
  auto *sides = new QComboBox;
  sides->setObjectName("assemblySide");
  sides->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  auto *note = new ToneLabel;

  note->setObjectName("assemblyNote");

  auto *top = new QHBoxLayout(new QWidget);
  top->setContentsMargins(4, 2, 4, 2);
  top->setSpacing(8);
  top->addWidget(sides);
  top->addWidget(note, 1);
  QWidget *pane = paneOf(listing, {top->parentWidget()});

  auto show = [=, &session] {
    const Preview &preview = session.preview();
    const view::FunctionView *function = preview.functionView();
    if (sides->count() != (function ? std::ssize(function->sides) : 0)) {
      sides->clear();
      for (const view::SideView &each : function ? function->sides : std::vector<view::SideView>())
        sides->addItem(capitalized(qs(each.label)));
      sides->setCurrentIndex(sides->count() - 1);
    }
    sides->setVisible(function != nullptr);
    const std::string side = function ? function->sides[sides->currentIndex()].name : afterSide;
    const SideReport *report = function ? function->side(side).report : nullptr;
    const bool known = report && report->cost;
    const Layer *layer = known ? layerToOpen(session, *report) : nullptr;
    listing->lines.setHotLoop(layer ? layer->hotLoop : std::nullopt);
    listing->lines.showAssembly(
        known ? std::shared_ptr<const Cost>(preview.results.report, &*report->cost) : nullptr, side);
    if (layer && layer->hotLoop)
      note->say(qs(view::layerName(*layer) + ". " + view::notesOn(*layer).hotLoop));
    else if (known)
      note->say(
          QObject::tr("%1 run on %2")
              .arg(qs(counted(report->cost->instructions, "instruction")), qs(preview.results.report->cpu)),
          Tone::Muted);
    else if (report && !preview.awaits(Stage::Cost))
      note->say(QObject::tr("No assembly: %1").arg(qs(report->costError)), Tone::Unknown);
    else
      note->say(report ? QObject::tr("Not compiled yet.") : "", Tone::Muted);
  };
  QObject::connect(&session, &PreviewSession::changed, pane, show);
  QObject::connect(&session, &PreviewSession::focusChanged, pane, [=](const QObject *origin) {
    if (origin == listing)
      return;
    show();
    listing->scrollToFocus();
  });
  QObject::connect(sides, &QComboBox::activated, pane, show);
  return pane;
}

} // namespace loupe::gui

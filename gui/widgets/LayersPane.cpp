#include "gui/widgets/LayersPane.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Tables.h"
#include "gui/widgets/Theme.h"

#include <QtWidgets>

namespace loupe::gui {

/// The pane has room for the main cause, and for the other candidates.
static QString detailsOf(const view::LayerRow &row) {
  QStringList sentences = {qs(
      row.notes.mainCause.empty() && !row.details.empty() ? row.details.front() : row.notes.causeSentence())};
  for (const view::Toned &candidate : row.candidates)
    sentences.append(asSentence(qs(candidate.text)) + ".");
  return sentences.join(' ').trimmed();
}

QWidget *makeLayersPane(PreviewSession &session) {
  auto *model = new TableModel;
  auto *kinds = new TableModel;
  QTreeView *table = makeTable("layers", model);
  table->setAccessibleName(QObject::tr("Layers"));
  table->header()->setSortIndicator(-1, Qt::DescendingOrder);
  table->header()->setResizeContentsPrecision(50);
  table->setSortingEnabled(true);
  auto *pane = new QTabWidget;
  pane->setDocumentMode(true);
  auto *notes = new ToneLabel;
  notes->setObjectName("layerNotes");
  notes->setMargin(4);
  notes->say("");
  QObject::connect(&session, &PreviewSession::focusChanged, pane, [=, &session] {
    const std::optional<size_t> selected = session.preview().layerIn(session.focus());
    notes->say(selected ? detailsOf(session.preview().functionView()->layerRows[*selected]) : "");
  });
  pane->addTab(stacked({table, notes}, table), QObject::tr("Layers"));
  pane->addTab(makeTable("kinds", kinds), QObject::tr("By Kind"));

  const auto rowAt = [=, &session](int row) -> const view::LayerRow & {
    return session.preview().functionView()->layerRows[model->item(row)->data(RowRole).toInt()];
  };
  const auto following = std::make_shared<bool>(false);
  const auto showFocus = [=, &session] {
    const QScopedValueRollback guard(*following, true);
    table->selectionModel()->clear();
    const std::optional<size_t> selected = session.preview().layerIn(session.focus());
    for (int row = 0; selected && row < model->rowCount(); ++row)
      if (model->item(row)->data(RowRole).toULongLong() == *selected)
        return table->setCurrentIndex(model->index(row, 0));
  };
  onNewFigures(session, pane, &Results::report, [=](const Preview &preview) {
    const QScopedValueRollback guard(*following, true);
    const int column = table->header()->sortIndicatorSection();
    const view::FunctionView *function = preview.functionView();
    model->show(function ? &function->layers : nullptr);
    kinds->show(function ? &function->kinds : nullptr);
    fitColumns(table);
    if (column < model->columnCount())
      table->sortByColumn(column, table->header()->sortIndicatorOrder());
    showFocus();
  });
  QObject::connect(&session, &PreviewSession::focusChanged, pane, [=, &session](const QObject *origin) {
    if (origin != table && session.preview().function() &&
        model->rowCount() == std::ssize(session.preview().functionView()->layerRows))
      showFocus();
  });
  QObject::connect(table->selectionModel(), &QItemSelectionModel::selectionChanged, pane,
                   [=, &session](const QItemSelection &chosen) {
                     if (!*following && !chosen.isEmpty() && !session.isStale())
                       session.setFocus(
                           session.preview().focusOnLayer(rowAt(chosen.front().top()).layer->row), table);
                   });
  QObject::connect(table, &QTreeView::doubleClicked, pane, [=, &session](const QModelIndex &index) {
    const ReportPtr listing = session.stepListing();
    if (session.isStale() || !session.showsProfile() || !listing)
      return;
    const Site *best = rowAt(index.row()).site;
    for (const Site &site : listing->sites)
      if (best && site.transform == best->transform && site.range.begin == best->range.begin)
        return session.choose(choiceFor(*listing, site));
  });
  return pane;
}

} // namespace loupe::gui

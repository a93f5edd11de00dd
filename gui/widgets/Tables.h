// What the panes of figures share.
#pragma once

#include "gui/model/PreviewSession.h"

#include <QTreeView>

namespace loupe::gui {

/// Where the table is too wide, it leaves out columns by their rank. It takes the model.
QTreeView *makeTable(const QString &name, QAbstractItemModel *model);
/// Call this after the model has changed.
void fitColumns(QTreeView *table);

/// Calls `show` when what is shown is another function or comparison, or another answer about it.
template <typename Show>
void onNewFigures(PreviewSession &session, QWidget *pane, ReportPtr Results::*answer, const Show &show) {
  using Key = std::tuple<ReportPtr, size_t, size_t>;
  QObject::connect(&session, &PreviewSession::changed, pane,
                   [=, &session, last = std::optional<Key>()]() mutable {
                     const Preview &preview = session.preview();
                     const Key key{preview.results.*answer, preview.functionIndex, preview.comparisonIndex};
                     if (std::exchange(last, key) != key)
                       show(preview);
                   });
}

} // namespace loupe::gui

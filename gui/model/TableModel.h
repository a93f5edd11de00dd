// One of the view's tables, for Qt.
#pragma once

#include "viz/model/Table.h"

#include <QStandardItemModel>

namespace loupe::gui {

using view::Tone;

enum TableRole {
  SortRole = Qt::UserRole,
  ToneRole,
  /// In the first column: the row's index in the table, however it is sorted.
  RowRole,
};

class TableModel : public QStandardItemModel {
public:
  TableModel() { setSortRole(SortRole); }

  /// Null clears it. A pane is narrow, so of the columns of changes it has only the one from `base`.
  void show(const view::Table *table, const std::string &base = "");
};

} // namespace loupe::gui

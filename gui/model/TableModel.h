// Presents a `view::Table` as a Qt model.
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
  /// In a header: `view::Column::rank`.
  RankRole,
};

class TableModel : public QStandardItemModel {
public:
  TableModel() { setSortRole(SortRole); }

  /// A null table clears the model. Panes are narrow, so only the change from `base` gets a column.
  void show(const view::Table *table, const std::string &base = "");
};

} // namespace loupe::gui

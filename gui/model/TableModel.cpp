#include "gui/model/TableModel.h"

#include "gui/model/Strings.h"

namespace loupe::gui {
namespace {

QStandardItem *itemOf(const view::Cell &cell, bool namesRow, bool isText, bool sortsByText) {
  const QString text = (cell.best ? "★ " : "") + qs(cell.text);
  auto *item = new QStandardItem(text);
  item->setEditable(false);
  // A cell without a figure goes last when the largest come first.
  item->setData(sortsByText ? QVariant(text)
                            : QVariant::fromValue<qlonglong>(cell.number.value_or(INT64_MIN)),
                SortRole);
  item->setData(
      static_cast<int>(namesRow || isText || cell.number.value_or(0) != 0 ? cell.tone : Tone::Muted),
      ToneRole);
  item->setToolTip(plainTip(namesRow || isText ? text : asSentence(qs(cell.reason))));
  return item;
}

} // namespace

void TableModel::show(const view::Table *table, const std::string &base) {
  clear();
  if (!table || table->rows.empty())
    return;
  std::vector<size_t> columns;
  for (size_t index = 0; index < table->columns.size(); ++index)
    if (const std::string &from = table->columns[index].changeFrom; from.empty() || from == base)
      columns.push_back(index);
  const auto aligned = [table](QStandardItem *item, size_t column) {
    item->setTextAlignment((column == 0 || table->columns[column].isText ? Qt::AlignLeft : Qt::AlignRight) |
                           Qt::AlignVCenter);
    return item;
  };
  std::map<size_t, bool> sortsByText;
  for (const size_t column : columns) {
    auto *header = new QStandardItem(qs(table->columns[column].heading()));
    header->setData(table->columns[column].rank, RankRole);
    setHorizontalHeaderItem(columnCount(), aligned(header, column));
    sortsByText[column] =
        std::ranges::none_of(table->rows, [&](const auto &row) { return row[column].number.has_value(); });
  }
  for (const std::vector<view::Cell> &row : table->rows) {
    QList<QStandardItem *> items;
    for (const size_t column : columns)
      items.append(aligned(
          itemOf(row[column], column == 0, table->columns[column].isText, sortsByText[column]), column));
    items.front()->setData(rowCount(), RowRole);
    appendRow(items);
  }
}

} // namespace loupe::gui

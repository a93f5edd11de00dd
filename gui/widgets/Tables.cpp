#include "gui/widgets/Tables.h"

#include "gui/widgets/Theme.h"

#include <QtWidgets>

namespace loupe::gui {
namespace {

class ToneDelegate : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;

protected:
  void initStyleOption(QStyleOptionViewItem *option, const QModelIndex &index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    const auto tone = static_cast<Tone>(index.data(ToneRole).toInt());
    option->palette.setColor(QPalette::Text, colourOf(tone));
    option->font.setBold(tone == Tone::Good);
    option->fontMetrics = QFontMetrics(option->font);
  }
};

class Table : public QTreeView {
public:
  void fit() {
    constexpr int widestName = 190;
    std::multimap<int, int, std::greater<>> byRank;
    std::vector<int> widths;
    for (int column = 0; column < model()->columnCount(); ++column) {
      byRank.emplace(model()->headerData(column, Qt::Horizontal, RankRole).toInt(), column);
      setColumnHidden(column, false);
      widths.push_back(
          std::min(widestName, std::max(header()->sectionSizeHint(column), sizeHintForColumn(column))));
    }
    if (byRank.empty() || byRank.begin()->first == 0)
      return;
    header()->setSectionResizeMode(QHeaderView::Interactive);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    int excess = llvm::sum_of(widths) - viewport()->width();
    for (const auto &[rank, column] : byRank) {
      header()->resizeSection(column, widths[column]);
      setColumnHidden(column, rank > 0 && excess > 0);
      excess -= rank > 0 && excess > 0 ? widths[column] : 0;
    }
  }

protected:
  void resizeEvent(QResizeEvent *event) override {
    if (event->size().width() != event->oldSize().width())
      fit();
    QTreeView::resizeEvent(event);
  }
};

} // namespace

void fitColumns(QTreeView *table) { static_cast<Table *>(table)->fit(); }

QTreeView *makeTable(const QString &name, QAbstractItemModel *model) {
  auto *table = new Table;
  model->setParent(table);
  table->setObjectName(name);
  table->setModel(model);
  table->setItemDelegate(new ToneDelegate(table));
  table->setFrameShape(QFrame::NoFrame);
  table->setRootIsDecorated(false);
  table->setUniformRowHeights(true);
  table->setAlternatingRowColors(true);

  table->header()->setStretchLastSection(false);
  table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  QObject::connect(table->header(), &QHeaderView::sectionCountChanged, table, [table](int, int count) {
    if (count > 0)
      table->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  });
  return table;
}

} // namespace loupe::gui

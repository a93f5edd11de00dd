#include "gui/model/Tables.h"

#include "gui/model/Strings.h"
#include "report/Phrases.h"

namespace loupe::gui {
namespace {

QStandardItem *textCell(const QString &text, Tone tone = Tone::Plain) {
  auto *item = new QStandardItem(text);
  item->setEditable(false);
  item->setData(text, SortRole);
  item->setData(static_cast<int>(tone), ToneRole);
  item->setToolTip(plainTip(text));
  return item;
}

QStandardItem *numberCell(int64_t number, const std::string &text, Tone tone = Tone::Plain) {
  QStandardItem *item = textCell(qs(text), tone);
  item->setData(static_cast<qlonglong>(number), SortRole);
  item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
  item->setToolTip({});
  return item;
}

QStandardItem *countCell(int64_t number) {
  return numberCell(number, withCommas(number), number == 0 ? Tone::Muted : Tone::Plain);
}

QStandardItem *missingCell(const std::string &reason) {
  QStandardItem *item = numberCell(INT64_MAX, "–", Tone::Muted);
  item->setToolTip(plainTip(capitalized(qs(reason))));
  return item;
}

void setHeadings(QStandardItemModel &model, const QStringList &headings) {
  model.setHorizontalHeaderLabels(headings);
  for (int column = 0; column < headings.size(); ++column)
    model.horizontalHeaderItem(column)->setTextAlignment((column == 0 ? Qt::AlignLeft : Qt::AlignRight) |
                                                         Qt::AlignVCenter);
}

QStringList sideHeadings(const QString &first, const FunctionReport &function) {
  QStringList headings{first};
  for (const Side side : sidesOf(function))
    headings.append(capitalized(qs(sideLabel(function, side))));
  return headings;
}

} // namespace

std::vector<Side> sidesOf(const FunctionReport &function) {
  if (function.stock)
    return {Side::Before, Side::Stock, Side::After};
  return {Side::Before, Side::After};
}

void OpCountModel::show(const FunctionReport *function, Side base) {
  clear();
  if (!function)
    return;
  const bool fromStock = base == Side::Stock;
  const QString change = !function->stock ? tr("Change") : fromStock ? tr("vs stock") : tr("vs written");
  setHeadings(*this, sideHeadings(tr("Op"), *function) << change);
  for (const OpCountRow &row : opCountRows(*function)) {
    QList<QStandardItem *> cells{textCell(qs(row.op)), countCell(row.before)};
    if (function->stock)
      cells.append(countCell(row.stock));
    const int64_t delta = row.after - (fromStock ? row.stock : row.before);
    appendRow(cells << countCell(row.after)
                    << numberCell(delta, signedDelta(delta), delta == 0 ? Tone::Muted : Tone::Plain));
  }
}

void VariantsModel::show(const FunctionReport *function) {
  clear();
  if (!function || function->variants.empty())
    return;
  QStringList headings{tr("Variant")};
  for (const VariantCost &cost : function->variants.front().costs)
    headings.append(qs(cost.cpu));
  setHeadings(*this, headings);
  for (const VariantRow &row : function->variants) {
    const QString spec = qs(row.spec);
    QList<QStandardItem *> cells{textCell(spec.mid(spec.indexOf(':') + 1))};
    if (&row != &function->variants.front())
      cells.first()->setData(spec, SpecRole);
    for (const VariantCost &cost : row.costs)
      cells.append(!cost.cycles ? missingCell(cost.error)
                   : cost.best  ? numberCell(*cost.cycles, "★ " + withCommas(*cost.cycles), Tone::Good)
                                : countCell(*cost.cycles));
    appendRow(cells);
  }
}

void CostModel::show(const FunctionReport *function) {
  clear();
  if (!function)
    return;
  setHeadings(*this, sideHeadings({}, *function));
  for (const auto &[name, figure] : {std::pair{tr("Cycles"), &Cost::cycles},
                                     {tr("Instructions"), &Cost::instructions},
                                     {tr("Permutes"), &Cost::permutes}}) {
    QList<QStandardItem *> cells{textCell(name)};
    for (const Side side : sidesOf(*function)) {
      const SideReport &report = function->side(side);
      cells.append(report.cost ? countCell(*report.cost.*figure) : missingCell(report.costError));
    }
    appendRow(cells);
  }
  QList<QStandardItem *> ops{textCell(tr("Ops"))};
  QList<QStandardItem *> products{textCell(tr("Multiplications"))};
  for (const Side side : sidesOf(*function)) {
    const SideReport &report = function->side(side);
    ops.append(countCell(opCount(report)));
    products.append(report.multiplications ? countCell(*report.multiplications) : missingCell(""));
  }
  appendRow(ops);
  if (function->after.multiplications)
    appendRow(products);
  else
    qDeleteAll(products);
}

} // namespace loupe::gui

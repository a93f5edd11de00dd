#include "gui/model/ListingModel.h"

#include "gui/model/Strings.h"
#include "support/text/Numbers.h"

namespace loupe::gui {
namespace {

constexpr int mnemonicWidth = 14;

/// The assembler separates with tabs, which a list would draw as one space or as eight.
QString alignedInstruction(const std::string &line) {
  QString text = qs(line);
  if (text.isEmpty() || !text.front().isSpace())
    return text;
  const QString bare = text.simplified();
  return "  " +
         (bare.section(' ', 0, 0).leftJustified(mnemonicWidth - 1) + ' ' + bare.section(' ', 1)).trimmed();
}

} // namespace

void ListingModel::showDiff(std::shared_ptr<const Comparison> comparison) {
  if (comparison == diff)
    return;
  beginResetModel();
  diff = std::move(comparison);
  heat.clear();
  int highest = 0;
  widest = 0;
  if (diff)
    for (const DiffLine &line : diff->diff) {
      highest = std::max({highest, line.beforeLine, line.afterLine});
      widest = std::max(widest, static_cast<int>(line.text.size()));
    }
  numberWidth = static_cast<int>(QString::number(highest).size());
  endResetModel();
}

void ListingModel::showAssembly(std::shared_ptr<const Cost> cost, const std::string &side) {
  if (cost == assembly)
    return;
  beginResetModel();
  assembly = std::move(cost);
  assemblySide = side;
  heat = assembly ? view::heatOfAssembly(*assembly) : std::vector<double>();
  int64_t highest = 0, slowest = 0;
  widest = 0;
  if (assembly)
    for (const AssemblyLine &line : assembly->assembly) {
      highest = std::max(highest, line.executions);
      slowest = std::max(slowest, line.cycles);
      widest = std::max(widest, static_cast<int>(line.text.size()) + mnemonicWidth);
    }
  numberWidth = static_cast<int>(withCommas(highest).size()) + 1;
  cyclesWidth = static_cast<int>(withCommas(slowest).size()) + 2;
  endResetModel();
}

void ListingModel::shadeDiff(const view::FunctionView &function) {
  heat.clear();
  for (int row = 0; row < rowCount(); ++row) {
    const auto [side, line] = lineAt(row);
    const bool hasSide = llvm::is_contained(view::sidesOf(*function.report), side) || side == afterSide;
    heat.push_back(hasSide ? function.badgeOfLine(side, line).heat : 0);
  }
  if (rowCount() > 0)
    emit dataChanged(index(0), index(rowCount() - 1), {HeatRole});
}

void ListingModel::setFocus(const Focus &focus) {
  selection = focus;
  if (rowCount() > 0)
    emit dataChanged(index(0), index(rowCount() - 1), {FocusedRole});
}

std::pair<std::string, int> ListingModel::lineAt(int row) const {
  if (assembly)
    return {assemblySide, assembly->assembly[row].line};
  const DiffLine &line = diff->diff[row];
  if (line.kind == DiffKind::Skipped)
    return {afterSide, 0};
  return line.afterLine > 0 ? std::pair{std::string(afterSide), line.afterLine}
                            : std::pair{diff->base, line.beforeLine};
}

bool ListingModel::isFocused(int row) const {
  const auto [side, line] = lineAt(row);
  return selection.on(side).contains(line) ||
         (diff && line > 0 && selection.on(diff->base).contains(diff->diff[row].beforeLine));
}

QModelIndex ListingModel::firstFocused() const {
  for (int row = 0, rows = rowCount(); row < rows; ++row)
    if (isFocused(row))
      return index(row);
  return {};
}

QModelIndex ListingModel::focusedInHotLoop() const {
  for (int row = hotLoop.begin; row < std::min(hotLoop.end, rowCount()); ++row)
    if (isFocused(row))
      return index(std::max(hotLoop.begin, row - 1));
  return {};
}

int ListingModel::openingRow() const {
  for (int row = 0; diff && row < rowCount(); ++row)
    if (diff->diff[row].kind == DiffKind::Added || diff->diff[row].kind == DiffKind::Removed)
      return std::max(0, row - 2);
  return hotLoop.begin;
}

QString ListingModel::gutterOf(int row) const {
  if (assembly) {
    const AssemblyLine &line = assembly->assembly[row];
    const bool label = line.text.ends_with(':');
    return (label ? QString() : qs(withCommas(line.executions)) + "×").rightJustified(numberWidth) +
           (label ? QString() : qs(withCommas(line.cycles))).rightJustified(cyclesWidth);
  }
  const DiffLine &line = diff->diff[row];
  auto number = [&](int value) {
    return (value > 0 && line.kind != DiffKind::Skipped ? QString::number(value) : "")
        .rightJustified(numberWidth);
  };
  const QString sign = line.kind == DiffKind::Added ? "+" : line.kind == DiffKind::Removed ? "−" : " ";
  return number(line.beforeLine) + ' ' + number(line.afterLine) + ' ' + sign;
}

int ListingModel::rowCount(const QModelIndex &parent) const {
  if (parent.isValid())
    return 0;
  return static_cast<int>(assembly ? assembly->assembly.size() : diff ? diff->diff.size() : 0);
}

QVariant ListingModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const int row = index.row();
  switch (role) {
  case Qt::DisplayRole:
    return assembly ? alignedInstruction(assembly->assembly[row].text)
                    : qs(diff->diff[row].text).replace('\t', "  ");
  case GutterRole:
    return gutterOf(row);
  case DiffKindRole:
    return static_cast<int>(assembly ? DiffKind::Same : diff->diff[row].kind);
  case FocusedRole:
    return isFocused(row);
  case HeatRole:
    return row < std::ssize(heat) ? heat[row] : 0.0;
  default:
    return {};
  }
}

} // namespace loupe::gui

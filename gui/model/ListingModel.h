// The rows of an IR diff or of one side's assembly, which follow the selection that all panes share.
#pragma once

#include "gui/model/Preview.h"

#include <QAbstractListModel>

namespace loupe::gui {

class ListingModel : public QAbstractListModel {
public:
  enum Role {
    /// Line numbers, or an instruction's executions and cycles. The same width in every row.
    GutterRole = Qt::UserRole,
    DiffKindRole,
    FocusedRole,
    /// As `view::Badge::heat`.
    HeatRole,
  };

  void showDiff(std::shared_ptr<const Comparison> comparison);
  void showAssembly(std::shared_ptr<const Cost> cost, const std::string &side);
  /// Shades the rows of a diff by the cycles of their lines.
  void shadeDiff(const view::FunctionView &function);
  /// An assembly opens on this loop, unless the selection has no part in it.
  void setHotLoop(const std::optional<HotLoop> &loop) { hotLoop = loop.value_or(HotLoop()); }
  void setFocus(const Focus &focus);

  /// The line of IR that a row is, or was made from; 0 for none.
  std::pair<std::string, int> lineAt(int row) const;
  /// Invalid if no row is selected.
  QModelIndex firstFocused() const;
  /// The start of the hot loop, or a little above the first row of a diff that is added or removed.
  int openingRow() const;
  /// Returns the first selected row of the hot loop, or its label. It is invalid if there is none.
  QModelIndex focusedInHotLoop() const;
  /// The width counts characters, and excludes the gutter.
  int widestRow() const { return widest; }

  int rowCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;

private:
  bool isFocused(int row) const;
  QString gutterOf(int row) const;

  std::shared_ptr<const Comparison> diff;
  std::shared_ptr<const Cost> assembly;
  std::string assemblySide;
  Focus selection;
  std::vector<double> heat;
  HotLoop hotLoop;
  int widest = 0;
  int cyclesWidth = 0;
  int numberWidth = 0;
};

} // namespace loupe::gui

// The rows of an IR diff or of one side's assembly, which follow the selection that all panes share.
#pragma once

#include "gui/model/Preview.h"

#include <QAbstractListModel>

namespace loupe::gui {

class ListingModel : public QAbstractListModel {
public:
  enum Role {
    /// Line numbers, or how often an instruction runs. The same width in every row.
    GutterRole = Qt::UserRole,
    DiffKindRole,
    FocusedRole,
  };

  void showDiff(std::shared_ptr<const Comparison> comparison);
  void showAssembly(std::shared_ptr<const Cost> cost, const std::string &side);
  void setFocus(const Focus &focus);

  /// The line of IR that a row is, or was made from; 0 for none.
  std::pair<std::string, int> lineAt(int row) const;
  /// Invalid if no row is selected.
  QModelIndex firstFocused() const;
  /// The first row of a diff that is added or removed; otherwise 0.
  int firstChange() const;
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
  int widest = 0;
  int numberWidth = 0;
};

} // namespace loupe::gui

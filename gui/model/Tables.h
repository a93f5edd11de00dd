// The small tables of a report.
#pragma once

#include "report/Report.h"

#include <QStandardItemModel>

namespace loupe::gui {

enum class Tone { Plain, Muted, Good, Bad, Warning };

enum TableRole {
  SortRole = Qt::UserRole,
  ToneRole,
  /// The transform of a row of variants.
  SpecRole,
};

/// A row for each op name: its count on each side, and the change from `base`.
class OpCountModel : public QStandardItemModel {
public:
  OpCountModel() { setSortRole(SortRole); }
  void show(const FunctionReport *function, Side base);
};

/// A row for each variant, and a column for each core.
class VariantsModel : public QStandardItemModel {
public:
  void show(const FunctionReport *function);
};

/// Cycles, instructions and permutes, with a column for each side.
class CostModel : public QStandardItemModel {
public:
  void show(const FunctionReport *function);
};

/// The sides of a function, in the order in which they are shown.
std::vector<Side> sidesOf(const FunctionReport &function);

} // namespace loupe::gui

#pragma once

#include "report/Report.h"

#include <llvm/ADT/ArrayRef.h>

#include <set>

namespace loupe {

/// The cycles of one side, by `Layer::row`.
struct RowCycles {
  explicit RowCycles(const SideReport &side);

  /// 0 for a row that the side lacks. None if one of the rows has no price.
  std::optional<int64_t> of(llvm::ArrayRef<int> rows) const;

  std::map<int, std::optional<int64_t>> byRow;
  /// Of those that have a price.
  int64_t total = 0;
  int64_t most = 0;
};

/// The rows, and each fill that one of them took over on any of the `later` sides.
std::vector<int> withTheirFills(std::set<int> rows, const SideReport &before,
                                llvm::ArrayRef<const SideReport *> later);

/// Of one row, with a fill that it took over.
std::optional<CycleChange> ownCycles(const SideReport &before, const SideReport &after, int row);

/// The row of the input's layer that holds the offset.
std::optional<int> rowAt(llvm::ArrayRef<Layer> layers, int64_t offset);

} // namespace loupe

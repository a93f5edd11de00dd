// Adds up the cycles of layers by their rows, so that the sides of a comparison can be compared.
#pragma once

#include "report/Report.h"

#include <llvm/ADT/ArrayRef.h>

#include <set>

namespace loupe {

/// The cycles of one side, by `Layer::row`.
struct RowCycles {
  explicit RowCycles(const FunctionCost &side);

  /// 0 for a row that the side lacks. None if one of the rows has no estimate.
  std::optional<int64_t> of(llvm::ArrayRef<int> rows) const;

  std::map<int, std::optional<int64_t>> byRow;
  /// The sum and the maximum over the rows that have an estimate.
  int64_t total = 0;
  int64_t most = 0;
};

/// The rows, and all that is in one group with them on any of the `later` sides, such as a convolution's
/// fill, pad and activation.
std::vector<int> withReplacedGroups(std::set<int> rows, const FunctionCost &before,
                                    llvm::ArrayRef<const FunctionCost *> later);

/// Returns the cycles of one row, with the members of its group that its rewrite also replaced.
std::optional<CycleChange> groupCycles(const FunctionCost &before, const FunctionCost &after, int row);

/// The row of the input's layer that holds the offset.
std::optional<int> rowAt(llvm::ArrayRef<Layer> layers, int64_t offset);

} // namespace loupe

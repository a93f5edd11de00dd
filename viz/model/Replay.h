// A log of passes at a glance.
#pragma once

#include "viz/model/Walkthrough.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe::view {

struct PassTable {
  /// A row for each stop, and one for each run of passes that changed nothing. Empty unless it is a replay.
  Table table;
  /// For each row, the index of its stop, or -1.
  std::vector<int> stops;
};

PassTable passTableOf(const Report &report, llvm::ArrayRef<WalkthroughStep> stops);

} // namespace loupe::view

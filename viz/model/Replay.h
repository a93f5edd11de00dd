// The table that summarizes a replayed pass log.
#pragma once

#include "viz/model/Walkthrough.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe::view {

struct PassTable {
  /// Has a row for each walkthrough step, and one for each run of passes that changed nothing.
  Table table;
  /// For each row, the index of its walkthrough step, or -1.
  std::vector<int> steps;
};

PassTable passTableOf(const Report &report, llvm::ArrayRef<WalkthroughStep> walkthrough);

} // namespace loupe::view

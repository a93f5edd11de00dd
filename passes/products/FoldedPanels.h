// Packs all of a constant factor ahead of time, in the order in which the kernel reads it.
#pragma once

#include "passes/nest/View.h"
#include "passes/nest/Weights.h"

namespace loupe::passes::products {

/// Returns a view of the new constant. It has a panel for each piece of `blockLoop`, and that has a row for
/// each trip of `reductions`.
View foldPanels(Emitter &emitter, const WeightFolder &weights, const View &factor,
                llvm::ArrayRef<int64_t> extents, llvm::ArrayRef<unsigned> reductions, unsigned blockLoop,
                llvm::ArrayRef<int64_t> steps);

} // namespace loupe::passes::products

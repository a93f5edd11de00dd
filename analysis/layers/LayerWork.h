// Counts what a layer has to do from its ops, and the least cycles that a core allows for that.
#pragma once

#include "cores/Cores.h"
#include "report/Cost.h"

#include <mlir/IR/Operation.h>

namespace loupe::analysis {

/// Returns nothing where a size or a trip count is not a constant, or an op's work is not known.
std::optional<Work> workOf(llvm::ArrayRef<mlir::Operation *> ops, const Core &core);

Ceilings ceilingsOf(const Core &core);

} // namespace loupe::analysis

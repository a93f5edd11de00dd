// How many vector registers the source's own vectors ask for.
#pragma once

#include "report/Cost.h"

#include <mlir/IR/Operation.h>

namespace loupe::analysis {

/// Returns nothing unless the vectors that are live at once in some block need more registers than RVV has.
std::optional<RegisterDemand> excessRegisterDemand(llvm::ArrayRef<mlir::Operation *> ops, int vectorBits);

} // namespace loupe::analysis

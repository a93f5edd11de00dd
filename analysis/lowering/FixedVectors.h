#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis {

/// Gives scalable vectors the length that they have on a core, so that any host can run them.
void fixVectorLength(mlir::ModuleOp module, int vectorBits);

} // namespace loupe::analysis

#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis {

/// Turns OpenMP's parallel regions and worksharing loops into `scf.parallel`, which needs no runtime library.
/// A region with any other construct stays as it is.
void lowerOpenMp(mlir::ModuleOp module);

} // namespace loupe::analysis

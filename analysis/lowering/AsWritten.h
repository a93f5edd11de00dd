// Prepares a module that the check is going to run, so that it computes exactly what its text says.
#pragma once

#include <llvm/Support/Error.h>
#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis {

/// MLIR's conversions fold each op before they lower it, so a wrong fold would spoil both sides of a check
/// alike. This passes operands through a barrier that no fold sees through. The lowering removes it.
void blockFolding(mlir::ModuleOp module, bool ofIntegers);

/// Removes those barriers, or only the ones on tensors. False if there were none.
bool removeFoldBarriers(mlir::ModuleOp module, bool onlyTensors);

/// As `lowerToLlvmDialect`, but without the `nsw` and `nuw` that the lowering puts on its own arithmetic. The
/// check tests each flag that is left.
llvm::Error lowerKeepingWrittenFlags(mlir::ModuleOp module);

/// Makes the longest parallel loop the innermost one of each large reduction on tensors. Each sum keeps its
/// order, and so its bits, but LLVM can then compute many of them in one vector.
void interleaveSums(mlir::ModuleOp module);

} // namespace loupe::analysis

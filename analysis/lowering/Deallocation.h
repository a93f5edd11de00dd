// Frees the buffers of a bufferized module.
//
// MLIR's own pass frees at the end of a block, so a network would hold all its activations at once. Here a
// buffer that stays in its block is freed after its last use, and that pass gets only the others.
#pragma once

#include "analysis/lowering/Lowering.h"

namespace loupe::analysis {

/// Marks the allocations that the user wrote. Call this before bufferization adds more.
void markWrittenAllocations(mlir::ModuleOp module);

/// Takes over each marked buffer whose lifetime is plain, and removes its `dealloc`, so that it can be
/// hoisted. The others stay as the user wrote them.
void adoptWrittenAllocations(mlir::ModuleOp module);

/// `entry` is the function that is called from outside.
Ownership insertDeallocations(mlir::ModuleOp module, llvm::StringRef entry);

} // namespace loupe::analysis

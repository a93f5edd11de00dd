// Reductions and transposes of n-D vectors. MLIR's default for either moves one element at a time.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis {

/// Whether there are `vector.multi_reduction`s, and each is best done along its rows.
bool reducesOnlyLongRows(mlir::ModuleOp module);
/// Lowers those that are, and leaves the others.
void reduceLongRows(mlir::ModuleOp module);

/// A large transpose becomes stores and loads, of which one kind is strided.
void transposeThroughMemory(mlir::ModuleOp module);

} // namespace loupe::analysis

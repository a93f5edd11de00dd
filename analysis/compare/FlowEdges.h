// Finds the dataflow edges between the ops of one function.
#pragma once

#include "analysis/compare/Pairing.h"

namespace loupe::analysis {

/// Calls `addEdge` with indices into `ops`, for values, values that loops carry, and writes to memrefs.
void forEachEdge(const WrittenOps &ops, llvm::function_ref<void(int from, int to, EdgeKind)> addEdge);

/// True for an operand that a graph shows as a word: a constant, a memref, an induction variable, or an
/// argument of the function or of a block that is branched to.
bool isInlineOperand(const WrittenOps &ops, mlir::Value value);

} // namespace loupe::analysis

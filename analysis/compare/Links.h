// Which op of one function feeds which.
#pragma once

#include "analysis/compare/Pairing.h"

namespace loupe::analysis {

/// Calls `link` with indices into `ops`, for values, values that loops carry, and writes to memrefs.
void forEachLink(const WrittenOps &ops, llvm::function_ref<void(int from, int to, EdgeKind)> link);

/// True for an operand that a graph shows as a word: a constant, an argument or an induction variable.
bool isInlineOperand(const WrittenOps &ops, mlir::Value value);

} // namespace loupe::analysis

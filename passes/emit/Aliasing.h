// Whether the output of an op on memrefs may share memory with an input. The result of such an op depends on
// the order of its loops, so no rewrite that reorders them keeps it.
#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

/// Follows all that the file shows: views, casts, selects, control flow, globals, callees and callers. Two
/// arguments of a function are taken to lie apart unless a caller in the file may pass overlapping buffers.
/// `op` is a linalg op with one output.
Refusal refuseAliasing(mlir::Operation *op, Memo &memo);

} // namespace loupe::passes

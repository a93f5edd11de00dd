// `overflow<nsw>` and `overflow<nuw>`: a result that breaks the promise is poison.
#pragma once

#include <mlir/Dialect/Arith/IR/Arith.h>

namespace loupe::analysis::check {

bool promisesNoOverflow(mlir::Operation *op);

/// Turns each such op on tensors into a `linalg.generic` of the op on scalars.
void spellOutFlaggedTensorOps(mlir::Operation *module);

/// Shifts such elements out of range, which `junkPoison` then treats as any other poison. The flags
/// themselves can't be left for it: the lowering folds on them, and adds its own. False if it can't for a
/// type.
bool poisonOnOverflow(mlir::arith::ArithIntegerOverflowFlagsInterface op);

} // namespace loupe::analysis::check

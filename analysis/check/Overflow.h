// `overflow<nsw>` and `overflow<nuw>`: a result that breaks the promise is poison.
#pragma once

#include <mlir/Dialect/Arith/IR/Arith.h>

namespace loupe::analysis::check {

/// Makes such elements the run's junk, and tells `hooks::poison`. False for a type that it can't do that for.
bool junkOnOverflow(mlir::arith::ArithIntegerOverflowFlagsInterface op);

} // namespace loupe::analysis::check

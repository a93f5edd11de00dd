// Seeded values for weights that a file leaves out, or that are too plain to show a mistake.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Equal constants get equal values on both sides, as a pass may merge them. Gives a clause on each kind that
/// it met.
std::vector<std::string> giveWeightsValues(mlir::ModuleOp original, mlir::ModuleOp changed);

} // namespace loupe::analysis::check

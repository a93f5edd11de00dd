// Seeded values for weights that a file leaves out, or that are too plain to show a mistake.
#pragma once

#include "report/Check.h"

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Resources of one name get equal values on both sides. Gives a caveat for each kind that it met.
std::vector<Caveat> giveWeightsValues(mlir::ModuleOp original, mlir::ModuleOp changed);

} // namespace loupe::analysis::check

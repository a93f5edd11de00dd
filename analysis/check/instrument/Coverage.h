// The blocks of the changed side that a run may pass by.
#pragma once

#include "report/Check.h"

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Each block that runs only on some inputs, and that the original lacks, calls `hooks::reach`. So does a
/// callee that holds a changed block. Gives, by the hook's number, the caveat that holds if no run enters
/// one.
std::vector<Caveat> watchChangedBlocks(mlir::ModuleOp original, mlir::ModuleOp changed);

} // namespace loupe::analysis::check

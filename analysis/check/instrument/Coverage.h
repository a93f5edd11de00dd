// The blocks of the changed side that a run may pass by.
#pragma once

#include "report/Check.h"

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Those that run only on some inputs, and whose ops no block of the original has. A callee that holds a
/// changed block counts as one.
llvm::SmallVector<mlir::Block *> changedBranches(mlir::ModuleOp original, mlir::ModuleOp changed);

/// Makes each call `hooks::reach`, and gives the caveat that holds if no run enters it.
std::vector<Caveat> watch(llvm::ArrayRef<mlir::Block *> blocks);

} // namespace loupe::analysis::check

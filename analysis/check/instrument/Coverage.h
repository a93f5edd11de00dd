// The blocks of the changed side that a run may pass by.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Those that run only on some inputs, and whose ops no block of the original has.
llvm::SmallVector<mlir::Block *> changedBranches(mlir::ModuleOp original, mlir::ModuleOp changed);

/// Makes each call `hooks::reach`, and gives their lines.
std::vector<int> watch(llvm::ArrayRef<mlir::Block *> blocks);

} // namespace loupe::analysis::check

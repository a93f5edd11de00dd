// Tells the runtime of each trip of a parallel loop and of each access to memory, so that it can find races.
#pragma once

#include <llvm/IR/Module.h>
#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Gives a name for each loop, such as "the parallel loop on line 4", by the number that its hooks pass.
std::vector<std::string> markParallelLoops(mlir::ModuleOp module);

/// For the LLVM IR of such a module. One adds `hooks::access`, and the other removes the loops' hooks.
void reportAccesses(llvm::Module &module);
void unmarkParallelLoops(llvm::Module &module);

} // namespace loupe::analysis::check

// Lets a function that has become an `llvm.func` be called as it was before.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// If the module's first op is an `llvm.func` whose signature is `type` with each memref as its descriptor, a
/// `func.func` of that type takes its place and calls it.
void callThroughDescriptors(mlir::ModuleOp module, mlir::Type type);

} // namespace loupe::analysis::check

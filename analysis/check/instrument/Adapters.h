// Lets a function be called as it was before a pass changed its calling convention.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Puts a function of this type in front of the module's first, if that is an `llvm.func` that takes memref
/// descriptors, or if it has out-parameters in place of results.
void adaptToSignature(mlir::ModuleOp module, mlir::Type type);

} // namespace loupe::analysis::check

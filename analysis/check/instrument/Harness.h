// Gives a bufferized function an entry point that takes any arguments and reports all that it changed.
#pragma once

#include "analysis/check/execute/Run.h"
#include "analysis/check/inputs/Signature.h"

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Adds `hooks::entry` to both modules, and returns what it reports: results, memref arguments and mutable
/// globals. `original` is the function of `before` in its own file.
llvm::Expected<std::vector<Output>> addEntries(mlir::ModuleOp before, mlir::ModuleOp after,
                                               const Signature &signature, mlir::Operation *original);

} // namespace loupe::analysis::check

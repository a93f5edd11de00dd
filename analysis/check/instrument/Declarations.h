// A function that is only declared may do anything. So its calls, and their arguments, are results to
// compare.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Gives each that the runtime lacks a body, which prints the call and returns seeded values. Gives their
/// names. One that takes a pointer, or returns an array of unknown size, stays as it is.
std::vector<std::string> recordDeclaredCalls(mlir::ModuleOp module);

} // namespace loupe::analysis::check

// A function that is only declared may do anything. So its calls and their arguments are results to compare,
// and it writes to the memory that it is given.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Gives each that the runtime lacks a body, which prints the call, and writes and returns seeded values.
/// Gives their names. One that takes a pointer, or returns an array of unknown size, stays as it is.
std::vector<std::string> defineDeclaredFunctions(mlir::ModuleOp original, mlir::ModuleOp changed);

/// Whether `printResultsOf` can print them.
bool hasPrintableResults(mlir::Operation *op);
void printResultsOf(mlir::Operation *op);

} // namespace loupe::analysis::check

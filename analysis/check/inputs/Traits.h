// What the text of the two sides says about the inputs worth trying.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

/// Roughly, the trips of the innermost loops in a bufferized op.
double workOf(mlir::Operation *op);
/// Past each of these, a function gets fewer runs.
inline constexpr double largeWork = 2e7;
inline constexpr double hugeWork = 1e9;

struct Traits {
  /// For modules from `extractFunction`.
  Traits(mlir::ModuleOp original, mlir::ModuleOp changed);

  /// Without any in the original, a huge integer can't make a run long.
  bool hasLoopsOrAllocations = false;
  /// The original promises that integers do not overflow, or that floats are finite.
  bool assumesNoOverflow = false;
  bool assumesFinite = false;
  /// A side has an op that may give either zero, such as `maxnumf`.
  bool mixesZeros = false;
  /// Branches are likely to turn near these. Those that only one side has come first.
  std::vector<int64_t> integers;
  std::vector<double> floats;
};

} // namespace loupe::analysis::check

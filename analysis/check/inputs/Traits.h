// What the text of the two sides says about the inputs worth trying.
#pragma once

#include "analysis/check/execute/Array.h"

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

struct Traits {
  /// For modules from `extractFunction`.
  Traits(mlir::ModuleOp original, mlir::ModuleOp changed);

  /// Sets the three below from the bufferized original.
  void measureLoops(mlir::ModuleOp original);

  /// Roughly, the trips of the innermost loops.
  double work = 0;
  /// By `Element::Format`, the most terms in one sum of a linalg op.
  std::array<double, Element::F64 + 1> longestSum = {1, 1, 1, 1, 1};

  unsigned narrowestFloat = 64;

  /// A side has a math function or one of MLIR's Winograd ops, whose expansions have an f32's constants.
  bool hasExpandedOps = false;
  /// Without any in the original, a huge integer can't make a run long.
  bool hasLoopsOrAllocations = false;
  /// The original promises that integers do not overflow, or that floats are finite.
  bool assumesNoOverflow = false;
  bool assumesFinite = false;
  /// A side has an op that may give either zero, such as `maxnumf`.
  bool mixesZeros = false;
  /// The original holds a Winograd transform, whose products with zero already spread NaNs.
  bool spreadsNaNs = false;
  /// Branches are likely to turn near these. Those that only one side has come first.
  std::vector<int64_t> integers;
  std::vector<double> floats;
};

} // namespace loupe::analysis::check

// Draws the seeded inputs of a check.
#pragma once

#include "analysis/check/Guards.h"
#include "analysis/check/Run.h"
#include "analysis/check/SizeRules.h"
#include "report/Arguments.h"

namespace loupe::analysis::check {

/// Roughly, the trips of the innermost loops in a bufferized op.
double workOf(mlir::Operation *op);

/// What the original's text says about the inputs worth trying.
struct Traits {
  /// For a module from `extractFunction`.
  explicit Traits(mlir::ModuleOp module);

  /// Without any, a huge integer can't make a run long.
  bool hasLoopsOrAllocations = false;
  /// It promises that integers do not overflow, or that floats are finite.
  bool assumesNoOverflow = false;
  bool assumesFinite = false;
  /// Its small integer constants, near which its branches are likely to turn.
  std::vector<int64_t> constants;
};

struct InputSource {
  /// Each further attempt at a run is tamer, for when the original rejects the one before.
  static constexpr int attempts = 4;

  int runCount() const;
  llvm::Expected<std::vector<Input>> draw(int run, int attempt) const;
  /// "%arg0 = 5, %arg1 = 2x3xf32 [0.5, …]".
  std::string describe(llvm::ArrayRef<Input> inputs) const;

  const Signature &signature;
  const Traits &traits;
  const SizeRules &sizeRules;
  const Guards &guards;
  const PinnedArguments &pinned;
  double work;
  /// Floats include NaN and infinity.
  bool exact;
};

} // namespace loupe::analysis::check

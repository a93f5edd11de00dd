// Draws the seeded inputs of a check.
#pragma once

#include "analysis/check/execute/Run.h"
#include "analysis/check/inputs/InputPlan.h"
#include "analysis/check/instrument/Guards.h"
#include "analysis/shapes/SizeSolver.h"
#include "report/Arguments.h"

namespace loupe::analysis::check {

llvm::Error argumentsTooLarge();

struct InputSource {
  /// Each further attempt at a run is tamer, for when the original rejects the one before.
  static constexpr int attempts = 4;

  /// A run's number is its place in this list.
  std::vector<PlannedRun> plan() const;
  llvm::Expected<std::vector<Input>> draw(const PlannedRun &run, int number, int attempt) const;
  /// "%arg0 = 5, %arg1 = 2x3xf32 [0.5, …]".
  std::string describe(llvm::ArrayRef<Input> inputs) const;

  const Signature &signature;
  const Traits &traits;
  const SizeSolver &sizeSolver;
  const Guards &guards;
  const PinnedArguments &pinned;
};

} // namespace loupe::analysis::check

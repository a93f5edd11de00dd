// Draws the seeded inputs of a check.
#pragma once

#include "analysis/check/execute/Run.h"
#include "analysis/check/inputs/InjectedValues.h"
#include "analysis/check/instrument/Guards.h"
#include "analysis/shapes/SizeSolver.h"
#include "report/Arguments.h"

namespace loupe::analysis::check {

struct InputSource {
  /// Each further attempt at a run is tamer, for when the original rejects the one before.
  static constexpr int attempts = 4;

  /// The ordinary runs come first.
  int ordinaryRuns() const;
  int edgeRuns() const;
  /// Nothing for an ordinary run.
  std::optional<Edge> edgeOfRun(int run) const;
  /// The last edge runs are the injected ones. Null for any other run.
  const InjectedRun *injectedRun(int run) const;
  llvm::Expected<std::vector<Input>> draw(int run, int attempt) const;
  /// "%arg0 = 5, %arg1 = 2x3xf32 [0.5, …]".
  std::string describe(llvm::ArrayRef<Input> inputs) const;

  const Signature &signature;
  const Traits &traits;
  const SizeSolver &sizeSolver;
  const Guards &guards;
  const PinnedArguments &pinned;
  double work;
  /// Floats include NaN and infinity.
  bool exact;
  std::vector<InjectedRun> injected = injectedRuns(signature, traits, work);
};

} // namespace loupe::analysis::check

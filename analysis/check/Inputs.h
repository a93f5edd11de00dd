// Draws the seeded inputs of a check.
#pragma once

#include "analysis/check/Edges.h"
#include "analysis/check/Guards.h"
#include "analysis/check/Run.h"
#include "analysis/check/SizeRules.h"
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
  /// In a model, a few NaNs soon reach every result, and so hide a layer that drops one. So the last edge
  /// runs of a function with a large argument have just one, in a corner.
  int loneNanRuns() const;
  std::optional<Corner> loneNanOfRun(int run) const;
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

// Checks one version of a function against another: layer by layer where it can be cut, and else whole.
#pragma once

#include "analysis/check/CheckSame.h"
#include "analysis/layers/Slices.h"
#include "engine/check/ElidedWeights.h"
#include "support/process/ChildProcess.h"

namespace loupe::engine {

struct VersionPair {
  FunctionVersion before;
  FunctionVersion after;
  analysis::CheckSettings settings;
  /// Transforms made the change, and those promise to keep the value of each layer.
  bool keepsLayers = false;
  ElidedWeightNames weightNames;
  /// A function or a global that it uses has changed, so equal ops may give different values.
  bool usesChanged = false;

  Check check;
  /// The first slice that differs by itself, and the run in which it does.
  std::optional<analysis::Slice> differingSlice;
  std::optional<int> differingRun;
};

/// Gets the number of runs of layers and functions that are done, and of those known so far.
using CheckProgress = llvm::function_ref<void(int done, int total)>;

/// Sets the `check` of each. They share the cores.
void checkVersions(llvm::ArrayRef<VersionPair *> pairs, CheckProgress progress = nullptr);

/// Checks the slice, or the whole function if there is none, and sets `result`.
ChildJob checkJob(const VersionPair &pair, const analysis::Slice *slice, analysis::CheckSettings settings,
                  Check &result);

} // namespace loupe::engine

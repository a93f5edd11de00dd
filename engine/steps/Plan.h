// From the steps that the user names to those that run: one for each transform, pass and schedule.
#pragma once

#include "engine/steps/RunSteps.h"

namespace loupe::engine {

struct Planner {
  /// Any error is a usage error. Warnings go to `diagnostics`.
  llvm::Expected<std::vector<PlannedStep>> plan(llvm::ArrayRef<StepSpec> specs,
                                                std::vector<Diagnostic> &diagnostics) const;

  /// Whether the input has several parts, and one of the steps is a RUN command that does not split it.
  bool takesInputWhole(llvm::ArrayRef<StepSpec> specs) const;

  /// The input's RUN lines and reproducer.
  std::vector<SuggestedStep> suggestSteps() const;

  const FileVersion &input;
  const std::string &folder;
  const Core &core;
  /// Runs the passes. Null for our MLIR.
  ToolPtr tool;
  bool fastMath = false;
  bool foldWeights = false;
};

} // namespace loupe::engine

// The check stage: a verdict for each function, and for a difference, where it comes from.
#pragma once

#include "engine/check/CheckVersions.h"
#include "engine/compare/ComparedFunctions.h"

namespace loupe::engine {

struct CheckContext {
  const Request &request;
  const Core &core;
  CheckProgress progress;
};

/// `results` is empty where the sides are not its start and its end.
void checkResults(llvm::MutableArrayRef<ComparedFunction> subjects, const StepResults &results,
                  const CheckContext &context);

/// Checks each step of a log by itself too, as its ends are seldom alike enough to be run side by side.
/// `steps` has the subjects of each applied step.
void checkReplay(llvm::MutableArrayRef<ComparedFunction> subjects, const StepResults &results,
                 llvm::MutableArrayRef<std::vector<ComparedFunction>> steps, const CheckContext &context);

} // namespace loupe::engine

// The functions that a run need not copy, edit or parse again.
#pragma once

#include "engine/steps/RunSteps.h"

namespace loupe::engine {

/// The functions that hold no site of the steps, call none that does, and that no other op needs. A pass may
/// concern any.
std::set<FunctionId> unaffectedFunctions(const FileVersion &version, llvm::ArrayRef<PlannedStep> steps);

} // namespace loupe::engine

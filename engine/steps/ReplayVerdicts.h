// A difference between two dumps is a pass's fault only if the log shows all that it depends on.
#pragma once

#include "engine/check/CheckFunctions.h"
#include "engine/steps/ReplayLog.h"

namespace loupe::engine {

/// Follows `checkReplay`, and takes the same lists. Each difference that a gap in the log can explain becomes
/// `Unchecked`, and names that gap.
void dropUnfoundedDifferences(llvm::MutableArrayRef<ComparedFunction> subjects, const Replay &replay,
                              llvm::MutableArrayRef<std::vector<ComparedFunction>> steps,
                              const CheckContext &context);

} // namespace loupe::engine

// Tells the user of a pin of `--arg` that no function can take.
#pragma once

#include "engine/compare/ComparedFunctions.h"
#include "report/Arguments.h"

namespace loupe::engine {

/// Adds a warning for each pin that fits no argument of the subjects.
void warnOfUnusedPins(const PinnedArguments &pins, llvm::ArrayRef<ComparedFunction> subjects, Report &report);

} // namespace loupe::engine

#pragma once

#include "analysis/check/CheckSame.h"
#include "engine/document/FunctionVersion.h"

namespace loupe::engine {

/// Runs only what changed, for a function that can't be run whole. Only for a child process.
Check checkAlone(const FunctionVersion &before, const FunctionVersion &after,
                 analysis::CheckSettings settings);

} // namespace loupe::engine

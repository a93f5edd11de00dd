// `--compare`: each variant of the transforms that were applied, on each featured core.
#pragma once

#include "engine/serve/Measure.h"

namespace loupe::engine {

/// Fills `FunctionReport::variants`. One transform varies at a time; the rest of the plan stays.
void compareVariants(const FileVersionPtr &input, const StepList &plan,
                     const std::map<std::string, Effects> &effects,
                     llvm::MutableArrayRef<ComparedFunction> subjects,
                     const analysis::PinnedArguments &arguments);

} // namespace loupe::engine

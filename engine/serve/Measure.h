// The graphs and the check. Each answer is made in a child process, so a crash costs only that answer.
#pragma once

#include "engine/serve/ComparedFunctions.h"
#include "report/Arguments.h"

namespace loupe::engine {

void drawGraphs(llvm::ArrayRef<ComparedFunction *> subjects, llvm::ArrayRef<std::string> openGroups,
                bool withInsides);

/// With `tolerance`, that in place of each subject's own.
void checkResults(llvm::MutableArrayRef<ComparedFunction> subjects, std::optional<double> tolerance,
                  const PinnedArguments &arguments);

} // namespace loupe::engine

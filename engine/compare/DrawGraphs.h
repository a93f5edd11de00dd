// The graphs stage. Each layout runs in a child process.
#pragma once

#include "engine/compare/ComparedFunctions.h"

namespace loupe::engine {

void drawGraphs(llvm::ArrayRef<ComparedFunction *> subjects, llvm::ArrayRef<std::string> openGroups,
                bool withInsides);

} // namespace loupe::engine

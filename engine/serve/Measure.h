// The stages that take time. Each answer is made in a child process, so a crash costs only that answer.
#pragma once

#include "analysis/Arguments.h"
#include "engine/serve/ComparedFunctions.h"
#include "process/ChildProcess.h"

namespace loupe::engine {

void drawGraphs(llvm::ArrayRef<ComparedFunction *> subjects, llvm::ArrayRef<std::string> openGroups);

void estimateCosts(llvm::ArrayRef<ComparedFunction *> subjects, const CoreInfo &core,
                   const analysis::PinnedArguments &arguments);

/// With `tolerance`, that in place of each subject's own.
void checkResults(llvm::MutableArrayRef<ComparedFunction> subjects, std::optional<double> tolerance,
                  const analysis::PinnedArguments &arguments);

/// What is unknown is assumed from `original`. `core` and `arguments` must outlive the job.
ChildJob costJob(const FunctionVersion &version, const FunctionVersion &original, const CoreInfo &core,
                 const analysis::PinnedArguments &arguments, std::function<void(llvm::Expected<Cost>)> done);

} // namespace loupe::engine

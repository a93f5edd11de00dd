// The stages that take time. Each answer is made in a child process, so a crash costs only that answer.
#pragma once

#include "engine/serve/ComparedFunctions.h"
#include "process/ChildProcess.h"
#include "report/Arguments.h"

namespace loupe::engine {

void drawGraphs(llvm::ArrayRef<ComparedFunction *> subjects, llvm::ArrayRef<std::string> openGroups);

void estimateCosts(llvm::ArrayRef<ComparedFunction *> subjects, const Core &core,
                   const PinnedArguments &arguments);

/// With `tolerance`, that in place of each subject's own.
void checkResults(llvm::MutableArrayRef<ComparedFunction> subjects, std::optional<double> tolerance,
                  const PinnedArguments &arguments);

/// `make` runs in the child too, and so under its limits. What is unknown is assumed from `original`. `core`
/// and `arguments` must outlive the job.
ChildJob costJob(std::function<llvm::Expected<FunctionVersion>()> make, const FunctionVersion &original,
                 const Core &core, const PinnedArguments &arguments,
                 std::function<void(llvm::Expected<Cost>)> done);

} // namespace loupe::engine

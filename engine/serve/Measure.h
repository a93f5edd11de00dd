// The stages that take time. Each answer is made in a child process, so a crash costs only that answer.
#pragma once

#include "analysis/Arguments.h"
#include "analysis/ChildProcess.h"
#include "engine/serve/Subjects.h"

namespace loupe::engine {

void drawGraphs(llvm::ArrayRef<Subject *> subjects, llvm::ArrayRef<std::string> openGroups);

void estimateCosts(llvm::ArrayRef<Subject *> subjects, const CoreInfo &core,
                   const analysis::PinnedArguments &arguments);

/// With `tolerance`, that in place of each subject's own.
void checkResults(llvm::MutableArrayRef<Subject> subjects, std::optional<double> tolerance,
                  const analysis::PinnedArguments &arguments);

/// What is unknown is assumed from `original`. `core` and `arguments` must outlive the job.
analysis::ChildJob costJob(const Version &version, const Version &original, const CoreInfo &core,
                           const analysis::PinnedArguments &arguments,
                           std::function<void(llvm::Expected<Cost>)> done);

} // namespace loupe::engine

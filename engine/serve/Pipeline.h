// `--pipeline`: MLIR's registered passes, run one at a time so that each is a step.
#pragma once

#include "engine/edit/Revise.h"

namespace loupe::engine {

/// `func.func(cse,canonicalize)` gives `func.func(cse)` and `func.func(canonicalize)`. An outer
/// `builtin.module(...)` is optional. An error names what is not a pass or an option.
llvm::Expected<std::vector<std::string>> splitPipeline(llvm::StringRef pipeline);

/// With `function`, every other function stays as it is.
llvm::Expected<Revision> runPass(const FileVersionPtr &document, const std::string &pass,
                                 const std::optional<std::string> &function);

} // namespace loupe::engine

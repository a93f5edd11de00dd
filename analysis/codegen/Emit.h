// The code that the estimate prices, for the user to keep: as LLVM IR, as an object, and as stock commands.
#pragma once

#include "analysis/cost/Estimate.h"

namespace loupe::analysis {

/// LLVM may crash or hang, so call this in a child process. `ownSteps` are those that the caller has taken.
llvm::Expected<EmittedCode> emitCode(mlir::FunctionOpInterface function, const Core &core,
                                     const cost::FirstPasses &firstPasses, std::vector<std::string> ownSteps);

} // namespace loupe::analysis

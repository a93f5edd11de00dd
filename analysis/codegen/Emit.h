// Exports the code that is estimated: as LLVM IR, as an object, and as `mlir-opt` and `llc` commands.
#pragma once

#include "analysis/cost/Estimate.h"

namespace loupe::analysis {

/// LLVM may crash or hang, so call this in a child process. `ownSteps` are lowerings that already ran.
llvm::Expected<EmittedCode> emitCode(mlir::FunctionOpInterface function, const Core &core,
                                     const cost::FirstPasses &firstPasses, std::vector<std::string> ownSteps);

} // namespace loupe::analysis

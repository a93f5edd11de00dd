#pragma once

#include "analysis/cost/Compile.h"
#include "report/Cost.h"

namespace loupe::analysis::cost {

/// The second half of `estimateCost`, for a test that also runs the code.
llvm::Expected<Cost> measure(CompiledFunction compiled, llvm::ArrayRef<AssumedArgument> arguments,
                             llvm::TargetMachine &target, int vectorBits);

} // namespace loupe::analysis::cost

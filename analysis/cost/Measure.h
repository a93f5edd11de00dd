#pragma once

#include "analysis/cost/Estimate.h"

namespace loupe::analysis::cost {

/// The second half of `estimateCost`, for a test that also runs the code.
llvm::Expected<Cost> measure(CompiledFunction compiled, llvm::ArrayRef<AssumedArgument> arguments,
                             llvm::TargetMachine &target, const Core &core, Surroundings surroundings = {});

} // namespace loupe::analysis::cost

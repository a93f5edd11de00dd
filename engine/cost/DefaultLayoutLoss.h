// The estimate assumes contiguous arguments, but MLIR's default bufferization gives them unknown strides.
// This finds the rewrites that then lose.
#pragma once

#include "engine/compare/ComparedFunctions.h"
#include "engine/cost/CostUnits.h"

namespace loupe::engine {

/// Sets `FunctionReport::defaultLayoutLoss` of the functions that a transform rewrote. Their costs must be
/// known.
void findDefaultLayoutLosses(llvm::ArrayRef<ComparedFunction> subjects, const EffectsByFunction &effects,
                             const CostContext &context);

} // namespace loupe::engine

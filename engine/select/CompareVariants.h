// `--compare`: each variant of the transforms that were applied, on each featured core.
#pragma once

#include "engine/compare/ComparedFunctions.h"
#include "engine/cost/CostUnits.h"

namespace loupe::engine {

/// Fills `FunctionReport::variants`. One transform varies at a time; the other steps stay.
void compareVariants(const RunRecord &record, llvm::MutableArrayRef<ComparedFunction> subjects,
                     const CostContext &costs);

} // namespace loupe::engine

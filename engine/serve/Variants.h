// `--compare`: each variant of the transforms that were applied, on each featured core.
#pragma once

#include "engine/serve/Pricing.h"

namespace loupe::engine {

/// Fills `FunctionReport::variants`. One transform varies at a time; the other steps stay.
void compareVariants(const Precedent &precedent, llvm::MutableArrayRef<ComparedFunction> subjects,
                     const Pricing &pricing);

} // namespace loupe::engine

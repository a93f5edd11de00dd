// The sum of (a - z) b is the sum of a b, less z times the sum of b. The second part is the same for many
// outputs, so it belongs in what the sums start from.
#pragma once

#include "cores/Cores.h"
#include "passes/nest/LoopNest.h"

namespace loupe::passes::products {

/// Emits the sums that it needs. Integers wrap around alike either way.
void moveZeroPointsToStart(Emitter &emitter, LoopNest &product, const Core &core);

} // namespace loupe::passes::products

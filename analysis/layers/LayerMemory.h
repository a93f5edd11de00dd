// What the other layers of a function mean for the memory of one that is estimated alone.
#pragma once

#include "analysis/layers/Layers.h"

namespace loupe::analysis {

/// For each layer, the bytes of the function's own buffers that are there before it, and that it or a later
/// one needs.
std::vector<int64_t> bytesHeldAt(const Layering &layering);

/// All that one call touches. It is rounded, so that most edits leave it as it is.
int64_t bytesTouchedBy(mlir::FunctionOpInterface function, const Layering &layering);

} // namespace loupe::analysis

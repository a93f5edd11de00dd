// From a function's cost to its layers', and back. Either way, every instruction belongs to one layer.
#pragma once

#include "analysis/layers/Layers.h"

namespace loupe::analysis {

/// Gives `side` the cost of its function in one piece, and each layer the cycles of its instructions.
void distributeToLayers(FunctionCost &side, Cost cost, FunctionText function, const Layering &layering);

/// Gives each layer of `side` its own cost, where it has one. If all have, the side gets their sum. Layers
/// with one key have the same code.
void sumLayers(FunctionCost &side, llvm::MutableArrayRef<std::optional<Cost>> costs,
               llvm::ArrayRef<llvm::StringRef> keys);

} // namespace loupe::analysis

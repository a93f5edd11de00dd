// From a function's cost to its layers', and back. Either way, every instruction belongs to one layer.
#pragma once

#include "analysis/layers/Layers.h"
#include "cores/Cores.h"

namespace loupe::analysis {

/// Gives `side` the cost of its function in one piece, and each layer the cycles of its instructions.
void distributeToLayers(FunctionCost &side, Cost cost, FunctionText function, const Layering &layering);

/// Gives each layer of `side` its own cost, where it has one. If all have, the side gets their sum. Layers
/// with one key have the same code.
void sumLayers(FunctionCost &side, llvm::MutableArrayRef<std::optional<Cost>> costs,
               llvm::ArrayRef<llvm::StringRef> keys);

/// Adds what the source and the core tell of the cycles that `side` has: each layer's limit and its demand
/// for registers, and the function's causes and time. `written` is the function before any rewrite.
void addLimits(FunctionCost &side, const Layering &layering, const Layering &written, const Core &core);

} // namespace loupe::analysis

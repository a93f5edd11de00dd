// The places at which both versions of a function can be cut into layers.
#pragma once

#include "analysis/layers/Slices.h"

namespace loupe::analysis {

/// Pairs each tensor of `before` with the one of `after` that has its type, comes from the same layer, and
/// goes to the same layers. Nothing says that the two are equal.
llvm::DenseMap<mlir::Value, mlir::Value> layerBoundaries(mlir::Block &before, mlir::Block &after,
                                                         const LayerNumbers &layers);

/// Layers on memrefs pass no values, so this splits the ops that touch memory. It gives one group unless both
/// sides have the same layers in the same order.
std::vector<OpsOfSides> effectsByLayer(const OpsOfSides &effects, const LayerNumbers &layers);

} // namespace loupe::analysis

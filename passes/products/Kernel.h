// The one kernel of convolution, matmul and Winograd's matmul.
#pragma once

#include "passes/nest/Weights.h"
#include "passes/products/BlockPlan.h"

namespace loupe::passes::products {

struct EmittedProduct {
  /// The output as written: a new tensor, or the same memref.
  mlir::Value output;
  /// A sentence without its full stop.
  std::string summary;
};

/// Register-blocked vector code for a product that has no padded input. `weights` is needed where `choice`
/// lets a factor be folded.
EmittedProduct emitProduct(Emitter &emitter, LoopNest product, const Core &core,
                           const BlockChoice &choice = {}, const WeightFolder *weights = nullptr);

} // namespace loupe::passes::products

// The one kernel of convolution, matmul and Winograd's matmul.
#pragma once

#include "passes/emit/InitialValue.h"
#include "passes/products/Product.h"

namespace loupe::passes::products {

struct EmittedProduct {
  /// The output as written: a new tensor, or the same memref.
  mlir::Value output;
  /// A sentence without its full stop.
  std::string summary;
};

/// Register-blocked vector code that adds the product to `start`, which stands for its output.
EmittedProduct emitProduct(Emitter &emitter, Product product, const InitialValue &start, const Core &core);

} // namespace loupe::passes::products

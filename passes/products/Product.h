// A convolution or a matmul of any layout: loops that add the products of two arrays' elements to a third's.
#pragma once

#include "passes/nest/LoopNest.h"

namespace loupe::passes::products {

/// The nest's inputs are the factors. An error says why `emitProduct` can't handle the op. Gaps in memrefs
/// are not checked here.
llvm::Expected<LoopNest> readProduct(mlir::Operation *op);

enum class Kind { None, Convolution, Matmul };

/// By a named op's interfaces, and by the maps and body of a `linalg.generic`.
Kind kindOf(mlir::Operation *op);

} // namespace loupe::passes::products

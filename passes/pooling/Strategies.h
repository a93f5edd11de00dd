// The ways to vectorize a pooling. Each returns a sentence on what the op became.
#pragma once

#include "passes/Transform.h"
#include "passes/pooling/PoolingOp.h"

namespace loupe::passes::pooling {

/// MLIR's own vectorizer, on the whole op or on 1-D tiles of it.
llvm::Expected<std::string> applyStock(mlir::RewriterBase &rewriter, const PoolingOp &pooling,
                                       const Settings &settings);

/// The ops of `stock` in n, c, w order, with no transpose.
Refusal matchDirect(const PoolingOp &pooling);
llvm::Expected<std::string> applyDirect(mlir::RewriterBase &rewriter, const PoolingOp &pooling,
                                        const Settings &settings);

/// 1-D vectors sized to the core, in loops.
Refusal matchRows(const PoolingOp &pooling);
std::string applyRows(mlir::RewriterBase &rewriter, const PoolingOp &pooling, const Settings &settings);

/// `rows` with the pad before the op and the element-wise layers after it. Nothing if it has neither.
std::optional<std::string> applyFusedRows(mlir::RewriterBase &rewriter, const PoolingOp &pooling,
                                          const Settings &settings);

} // namespace loupe::passes::pooling

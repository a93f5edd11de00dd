// A `linalg.generic` that is a pooling. It is taken as the named op that it stands for.
#pragma once

#include "passes/Transform.h"

namespace loupe::passes::pooling {

bool isGenericPooling(mlir::Operation *op);

/// Why there is no such named op, or else what `match` says of it.
Refusal matchAsNamed(mlir::Operation *generic, llvm::function_ref<Refusal(mlir::Operation *)> match);

/// Replaces it, and gives the named op. That may have another body than its name says, so it must not stay.
mlir::Operation *replaceByNamed(mlir::RewriterBase &rewriter, mlir::Operation *generic);

} // namespace loupe::passes::pooling

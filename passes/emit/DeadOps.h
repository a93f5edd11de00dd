#pragma once

#include <mlir/IR/PatternMatch.h>

namespace loupe::passes {

/// Erases the ops of these values if nothing uses them any more, and then what only they used. The user's
/// numbers and weights stay. `onErase` sees each op before it goes.
void eraseIfDead(mlir::RewriterBase &rewriter, llvm::ArrayRef<mlir::Value> values,
                 llvm::function_ref<void(mlir::Operation *)> onErase = nullptr);

} // namespace loupe::passes

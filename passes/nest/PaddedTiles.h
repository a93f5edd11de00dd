// A kernel reads a padded input from a tile that stays in the cache, so the padded tensor is never made.
#pragma once

#include "cores/Cores.h"
#include "passes/nest/LoopNest.h"

namespace loupe::passes {

/// A tensor that is filled with the padding's value.
mlir::Value allocateTile(Emitter &emitter, const Padding &padding, llvm::ArrayRef<int64_t> shape,
                         const Core &core);

/// Copies the box of the padded tensor that has this origin and these sizes to the corner of `tile`. Along a
/// dimension whose origin is unset, the box starts at 0, and the tile must hold its padding already.
mlir::Value copyToTile(Emitter &emitter, const Padding &padding, llvm::ArrayRef<std::optional<Index>> origin,
                       llvm::ArrayRef<int64_t> sizes, mlir::Value tile, const Core &core);

/// Cuts the nest into tiles of about `bytes` of its first padded input, or else of its first input. `body`
/// gets the nest of one tile, in which no input is padded, and returns its output as written. So does this.
mlir::Value forEachTile(Emitter &emitter, const LoopNest &nest, int64_t bytes, const Core &core,
                        llvm::function_ref<mlir::Value(LoopNest)> body);

} // namespace loupe::passes

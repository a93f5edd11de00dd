// Vector loops for a nest that has no reduction: a copy, a transpose, or element-wise work.
#pragma once

#include "cores/Cores.h"
#include "passes/nest/LoopNest.h"

namespace loupe::passes {

/// Writes `value` for each trip of the output's loops. Returns the output as written.
mlir::Value emitMap(Emitter &emitter, llvm::ArrayRef<int64_t> extents, const View &output,
                    const Expression &value, const Core &core);

/// Whether `emitMap` would have to transpose, as the rows of an input run across those of the output.
bool needsTranspose(llvm::ArrayRef<int64_t> extents, const View &output, const Expression &value);

/// A new array with a dimension for each loop that makes several trips and that `isUsed` accepts.
View allocateOver(Emitter &emitter, const LoopNest &nest, llvm::function_ref<bool(unsigned loop)> isUsed,
                  mlir::Type element);

/// Computes ahead what the epilogue would compute again and again, such as a batch norm's square root.
void hoistInvariants(Emitter &emitter, LoopNest &nest, const Core &core);

} // namespace loupe::passes

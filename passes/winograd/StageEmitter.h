// What Winograd's stages need beyond the shared emitter: boxes of arrays, at affine positions.
#pragma once

#include "passes/emit/Emitter.h"

namespace loupe::passes::winograd {

/// A box of an array, with unit strides.
struct Box {
  llvm::SmallVector<mlir::OpFoldResult> offsets;
  llvm::SmallVector<mlir::OpFoldResult> sizes;
};

/// Each function that writes returns the array as written: a new tensor, or the same memref.
class StageEmitter : public Emitter {
public:
  StageEmitter(Emitter emitter, mlir::Type element) : Emitter(std::move(emitter)), element(element) {}

  mlir::Value number(double value) { return constant(rewriter.getFloatAttr(element, value)); }
  mlir::OpFoldResult fixed(int64_t value) { return rewriter.getIndexAttr(value); }
  Values indices(llvm::ArrayRef<mlir::OpFoldResult> position);
  /// `function` of `value`, folded where it can be.
  mlir::OpFoldResult apply(mlir::OpFoldResult value,
                           llvm::function_ref<mlir::AffineExpr(mlir::AffineExpr)> function);
  /// The smaller of `limit` and `function` of `values`.
  mlir::OpFoldResult atMost(int64_t limit, mlir::AffineExpr function,
                            llvm::ArrayRef<mlir::OpFoldResult> values);

  using LoopBody = llvm::function_ref<mlir::Value(mlir::OpFoldResult position, mlir::Value array)>;
  /// A loop from 0 that writes `array`. A single trip needs no loop.
  mlir::Value loopOver(mlir::OpFoldResult end, int64_t step, mlir::Value array, LoopBody body);

  /// As `allocate`, in the type that it computes in.
  mlir::Value scratch(mlir::Value like, llvm::ArrayRef<int64_t> shape) {
    return allocate(like, corner(shape).sizes, element);
  }

  /// The box of this shape at the origin.
  Box corner(llvm::ArrayRef<int64_t> shape);
  mlir::Value slice(mlir::Value array, const Box &box);
  mlir::Value updateSlice(mlir::Value array, const Box &box,
                          llvm::function_ref<mlir::Value(mlir::Value)> update);

  /// A named linalg op that writes `destination`.
  template <typename Op> mlir::Value compute(mlir::ValueRange inputs, mlir::Value destination) {
    return arrayIn(create<Op>(inputs, destination)->getResults(), destination);
  }

  const mlir::Type element;
};

} // namespace loupe::passes::winograd

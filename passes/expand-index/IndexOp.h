// One view of `affine.delinearize_index` and `affine.linearize_index`, on scalars and on vectors.
#pragma once

#include <mlir/IR/Builders.h>

namespace loupe::passes {

struct IndexOp {
  mlir::Operation *op = nullptr;
  bool isDelinearize = false;
  bool isDisjoint = false;
  mlir::Value linear;
  llvm::SmallVector<mlir::Value> indices;
  /// The size of each dimension but the outermost, whose bound never enters the arithmetic.
  llvm::SmallVector<mlir::OpFoldResult> innerSizes;

  /// Nothing for any other op, or null.
  static std::optional<IndexOp> of(mlir::Operation *op);

  /// The operands other than the basis.
  llvm::ArrayRef<mlir::Value> inputs() const {
    return isDelinearize ? llvm::ArrayRef(linear) : llvm::ArrayRef(indices);
  }

  /// Under `disjoint`, an inner index into a dimension of size 1 is 0, and drops out.
  IndexOp withoutUnitDimensions() const;
};

/// Each builds one value for each result that has a use, in order.
llvm::SmallVector<mlir::Value> expandToArith(mlir::OpBuilder &builder, const IndexOp &index);
llvm::SmallVector<mlir::Value> expandToAffine(mlir::OpBuilder &builder, const IndexOp &index);

} // namespace loupe::passes

// Builds loops and array accesses alike for tensors and memrefs.
#pragma once

#include <mlir/Dialect/Utils/ReshapeOpsUtils.h>
#include <mlir/IR/Builders.h>

namespace loupe::passes::winograd {

/// A box of an array, with unit strides.
struct Box {
  llvm::SmallVector<mlir::OpFoldResult> offsets;
  llvm::SmallVector<mlir::OpFoldResult> sizes;
};

/// Each function that writes returns the array as written: a new tensor, or the same memref.
class Emitter {
public:
  /// Builds just before `site`, at its location, and computes in `element`.
  Emitter(mlir::OpBuilder &builder, mlir::Operation *site, mlir::Type element);

  /// Names the ops that are made from here on.
  void beginStage(llvm::StringRef name);

  template <typename Op, typename... Arguments> Op create(Arguments &&...arguments) {
    return Op::create(builder, loc, std::forward<Arguments>(arguments)...);
  }

  /// Each constant is made once, ahead of all else.
  mlir::Value constant(mlir::TypedAttr value);
  mlir::Value number(double value) { return constant(builder.getFloatAttr(element, value)); }
  mlir::Value index(mlir::OpFoldResult value);
  mlir::OpFoldResult fixed(int64_t value) { return builder.getIndexAttr(value); }
  /// `function` of `value`, folded where it can be.
  mlir::OpFoldResult apply(mlir::OpFoldResult value,
                           llvm::function_ref<mlir::AffineExpr(mlir::AffineExpr)> function);
  /// The smaller of `limit` and `function` of `values`.
  mlir::OpFoldResult atMost(int64_t limit, mlir::AffineExpr function,
                            llvm::ArrayRef<mlir::OpFoldResult> values);

  using LoopBody = llvm::function_ref<mlir::Value(mlir::OpFoldResult position, mlir::Value array)>;
  /// A loop from 0 that writes `array`. A single trip needs no loop.
  mlir::Value loop(mlir::OpFoldResult end, int64_t step, mlir::Value array, LoopBody body);

  /// Uninitialized, and a tensor or a memref as `like` is. Its elements are `like`'s if `keepElement`.
  mlir::Value allocate(mlir::Value like, llvm::ArrayRef<mlir::OpFoldResult> shape, bool keepElement = false);
  mlir::Value allocate(mlir::Value like, llvm::ArrayRef<int64_t> shape, bool keepElement = false);
  /// Frees what `allocate` gave, and ignores any other array.
  void release(mlir::Value array);

  mlir::Value load(mlir::Value array, llvm::ArrayRef<mlir::OpFoldResult> position);
  mlir::Value store(mlir::Value scalar, mlir::Value array, llvm::ArrayRef<mlir::OpFoldResult> position);
  llvm::SmallVector<mlir::Value> indices(llvm::ArrayRef<mlir::OpFoldResult> position);

  /// The box of this shape at the origin.
  Box corner(llvm::ArrayRef<int64_t> shape);
  mlir::Value slice(mlir::Value array, const Box &box);
  mlir::Value updateSlice(mlir::Value array, const Box &box,
                          llvm::function_ref<mlir::Value(mlir::Value)> update);

  mlir::Value collapse(mlir::Value array, llvm::ArrayRef<mlir::ReassociationIndices> groups);
  mlir::Value expand(mlir::Value array, llvm::ArrayRef<mlir::ReassociationIndices> groups,
                     llvm::ArrayRef<int64_t> shape);

  /// A named linalg op that writes `destination`.
  template <typename Op> mlir::Value write(mlir::ValueRange inputs, mlir::Value destination) {
    return written(create<Op>(inputs, destination), destination);
  }
  static mlir::Value written(mlir::Operation *op, mlir::Value destination) {
    return op->getNumResults() > 0 ? op->getResult(0) : destination;
  }

  mlir::OpBuilder &builder;
  mlir::Location loc;
  const mlir::Type element;

private:
  bool isWhole(mlir::Value array, const Box &box);

  mlir::Block *block;
  /// Constants go after this op, or at the block's start.
  mlir::Operation *lastConstant;
  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
  llvm::DenseSet<mlir::Value> allocations;
};

inline llvm::ArrayRef<int64_t> shapeOf(mlir::Value array) {
  return mlir::cast<mlir::ShapedType>(array.getType()).getShape();
}

inline bool isTensor(mlir::Value array) { return mlir::isa<mlir::TensorType>(array.getType()); }

} // namespace loupe::passes::winograd

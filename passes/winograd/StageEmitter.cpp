#include "passes/winograd/StageEmitter.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

using namespace mlir;

namespace loupe::passes::winograd {

namespace {

Index indexOf(OpFoldResult value) {
  return isa<Value>(value) ? Index{cast<Value>(value)} : Index{{}, *getConstantIntValue(value)};
}

bool isWhole(Value array, const Box &box) {
  return areAllConstantIntValue(box.offsets, 0) && areConstantIntValues(box.sizes, shapeOf(array));
}

} // namespace

Values StageEmitter::indices(ArrayRef<OpFoldResult> position) {
  return valuesOf(llvm::map_to_vector(position, indexOf));
}

OpFoldResult StageEmitter::apply(OpFoldResult value, function_ref<AffineExpr(AffineExpr)> function) {
  return affine::makeComposedFoldedAffineApply(rewriter, loc, function(rewriter.getAffineDimExpr(0)),
                                               {value});
}

OpFoldResult StageEmitter::atMost(int64_t limit, AffineExpr function, ArrayRef<OpFoldResult> values) {
  const auto map = AffineMap::get(values.size(), 0, {function, rewriter.getAffineConstantExpr(limit)},
                                  rewriter.getContext());
  return affine::makeComposedFoldedAffineMin(rewriter, loc, map, values);
}

Value StageEmitter::loopOver(OpFoldResult end, int64_t step, Value array, LoopBody body) {
  if (const std::optional<int64_t> known = getConstantIntValue(end); known > 0 && known <= step)
    return body(fixed(0), array);

  const Values results =
      loop({}, indexOf(end), step, carriedFor(array), [&](Value position, ValueRange carried) {
        return carriedFor(body(position, arrayIn(carried, array)));
      });
  return arrayIn(results, array);
}

Box StageEmitter::corner(ArrayRef<int64_t> shape) {
  return {SmallVector<OpFoldResult>(shape.size(), fixed(0)),
          getAsIndexOpFoldResult(rewriter.getContext(), shape)};
}

Value StageEmitter::slice(Value array, const Box &box) {
  if (isWhole(array, box))
    return array;
  const SmallVector<OpFoldResult> strides(box.sizes.size(), fixed(1));
  if (isTensor(array))
    return create<tensor::ExtractSliceOp>(array, box.offsets, box.sizes, strides);
  return create<memref::SubViewOp>(array, box.offsets, box.sizes, strides);
}

Value StageEmitter::updateSlice(Value array, const Box &box, function_ref<Value(Value)> update) {
  const Value updated = update(slice(array, box));
  if (isWhole(array, box))
    return updated;
  if (!isTensor(array))
    return array;
  const SmallVector<OpFoldResult> strides(box.sizes.size(), fixed(1));
  return create<tensor::InsertSliceOp>(updated, array, box.offsets, box.sizes, strides);
}

} // namespace loupe::passes::winograd

#include "passes/winograd/Emitter.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes::winograd {

namespace {

/// `buffer-deallocation-pipeline` refuses a `dealloc` without this, and with no `dealloc` other users would
/// leak.
Operation *markManual(Operation *op) {
  op->setAttr(bufferization::BufferizationDialect::kManualDeallocation, UnitAttr::get(op->getContext()));
  return op;
}

} // namespace

Emitter::Emitter(OpBuilder &builder, Operation *site, Type element)
    : builder(builder), loc(site->getLoc()), element(element), block(site->getBlock()),
      lastConstant(site->getPrevNode()) {
  site->getContext()
      ->loadDialect<bufferization::BufferizationDialect, scf::SCFDialect, vector::VectorDialect>();
}

void Emitter::beginStage(StringRef name) {
  const auto earlier = dyn_cast<NameLoc>(loc);
  loc = NameLoc::get(builder.getStringAttr(name), earlier ? earlier.getChildLoc() : loc);
}

Value Emitter::constant(TypedAttr value) {
  Value &made = constants[value];
  if (!made) {
    const OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(block, lastConstant ? std::next(lastConstant->getIterator()) : block->begin());
    lastConstant = create<arith::ConstantOp>(value);
    made = lastConstant->getResult(0);
  }
  return made;
}

Value Emitter::index(OpFoldResult value) {
  return isa<Value>(value) ? cast<Value>(value) : constant(cast<IntegerAttr>(cast<Attribute>(value)));
}

SmallVector<Value> Emitter::indices(ArrayRef<OpFoldResult> position) {
  return llvm::map_to_vector(position, [&](OpFoldResult value) { return index(value); });
}

OpFoldResult Emitter::apply(OpFoldResult value, function_ref<AffineExpr(AffineExpr)> function) {
  return affine::makeComposedFoldedAffineApply(builder, loc, function(builder.getAffineDimExpr(0)), {value});
}

OpFoldResult Emitter::atMost(int64_t limit, AffineExpr function, ArrayRef<OpFoldResult> values) {
  const auto map = AffineMap::get(values.size(), 0, {function, builder.getAffineConstantExpr(limit)},
                                  builder.getContext());
  return affine::makeComposedFoldedAffineMin(builder, loc, map, values);
}

Value Emitter::loop(OpFoldResult end, int64_t step, Value array, LoopBody body) {
  if (const std::optional<int64_t> known = getConstantIntValue(end); known > 0 && known <= step)
    return body(fixed(0), array);

  const SmallVector<Value> bounds = indices({fixed(0), end, fixed(step)});
  const bool carries = isTensor(array);
  auto loop = create<scf::ForOp>(bounds[0], bounds[1], bounds[2], carries ? ValueRange(array) : ValueRange());
  const OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  const Value result = body(loop.getInductionVar(), carries ? loop.getRegionIterArg(0) : array);
  if (carries)
    create<scf::YieldOp>(result);
  return written(loop, array);
}

Value Emitter::allocate(Value like, ArrayRef<OpFoldResult> shape, bool keepElement) {
  const Type type = keepElement ? getElementTypeOrSelf(like) : element;
  if (isTensor(like))
    return create<tensor::EmptyOp>(shape, type);
  return *allocations.insert(markManual(create<memref::AllocOp>(shape, type))->getResult(0)).first;
}

Value Emitter::allocate(Value like, ArrayRef<int64_t> shape, bool keepElement) {
  return allocate(like, corner(shape).sizes, keepElement);
}

void Emitter::release(Value array) {
  if (allocations.erase(array))
    markManual(create<memref::DeallocOp>(array));
}

Value Emitter::load(Value array, ArrayRef<OpFoldResult> position) {
  if (isTensor(array))
    return create<tensor::ExtractOp>(array, indices(position));
  return create<memref::LoadOp>(array, indices(position));
}

Value Emitter::store(Value scalar, Value array, ArrayRef<OpFoldResult> position) {
  if (isTensor(array))
    return create<tensor::InsertOp>(scalar, array, indices(position));
  create<memref::StoreOp>(scalar, array, indices(position));
  return array;
}

Box Emitter::corner(ArrayRef<int64_t> shape) {
  return {SmallVector<OpFoldResult>(shape.size(), fixed(0)),
          getAsIndexOpFoldResult(builder.getContext(), shape)};
}

bool Emitter::isWhole(Value array, const Box &box) {
  return areAllConstantIntValue(box.offsets, 0) && areConstantIntValues(box.sizes, shapeOf(array));
}

Value Emitter::slice(Value array, const Box &box) {
  if (isWhole(array, box))
    return array;
  const SmallVector<OpFoldResult> strides(box.sizes.size(), fixed(1));
  if (isTensor(array))
    return create<tensor::ExtractSliceOp>(array, box.offsets, box.sizes, strides);
  return create<memref::SubViewOp>(array, box.offsets, box.sizes, strides);
}

Value Emitter::updateSlice(Value array, const Box &box, function_ref<Value(Value)> update) {
  const Value updated = update(slice(array, box));
  if (isWhole(array, box))
    return updated;
  if (!isTensor(array))
    return array;
  const SmallVector<OpFoldResult> strides(box.sizes.size(), fixed(1));
  return create<tensor::InsertSliceOp>(updated, array, box.offsets, box.sizes, strides);
}

Value Emitter::collapse(Value array, ArrayRef<ReassociationIndices> groups) {
  if (isTensor(array))
    return create<tensor::CollapseShapeOp>(array, groups);
  return create<memref::CollapseShapeOp>(array, groups);
}

Value Emitter::expand(Value array, ArrayRef<ReassociationIndices> groups, ArrayRef<int64_t> shape) {
  if (isTensor(array))
    return create<tensor::ExpandShapeOp>(RankedTensorType::get(shape, element), array, groups);
  return create<memref::ExpandShapeOp>(shape, array, groups);
}

} // namespace loupe::passes::winograd

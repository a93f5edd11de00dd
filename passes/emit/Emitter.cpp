#include "passes/emit/Emitter.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/Iterators.h>
#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace loupe::passes {

Emitter::Emitter(RewriterBase &rewriter, Operation *op, Operation *place)
    : rewriter(rewriter), loc(op->getLoc()), site(op), next(place ? place : op),
      previous(next->getPrevNode()) {
  rewriter.setInsertionPoint(next);
  op->getContext()
      ->loadDialect<arith::ArithDialect, bufferization::BufferizationDialect, math::MathDialect,
                    memref::MemRefDialect, scf::SCFDialect, tensor::TensorDialect, ub::UBDialect,
                    vector::VectorDialect>();
}

void Emitter::beginStage(StringRef name) {
  const auto earlier = dyn_cast<NameLoc>(loc);
  loc = NameLoc::get(rewriter.getStringAttr(name), earlier ? earlier.getChildLoc() : loc);
}

Value Emitter::createLike(Operation *scalar, ValueRange operands, Type element) {
  auto vector = dyn_cast<VectorType>(operands.front().getType());
  const Type type = vector ? vector.clone(element) : element;
  return rewriter.create(loc, scalar->getName().getIdentifier(), operands, type, scalar->getAttrs())
      ->getResult(0);
}

template <typename Op, typename... Arguments> Value Emitter::ahead(const void *key, Arguments... arguments) {
  Value &known = constants[key];
  if (known)
    return known;
  const OpBuilder::InsertionGuard guard(rewriter);
  if (Operation *last = lastConstant ? lastConstant : previous)
    rewriter.setInsertionPointAfter(last);
  else
    rewriter.setInsertionPointToStart(site->getBlock());
  lastConstant = create<Op>(arguments...);
  return known = lastConstant->getResult(0);
}

template <typename Op> Value Emitter::once(auto first, Value second) {
  const auto keyIn = [&](Block *block) {
    return std::tuple<Block *, TypeID, const void *, Value>(block, TypeID::get<Op>(),
                                                            first.getAsOpaquePointer(), second);
  };
  // Ops are only ever appended, so whatever an enclosing block holds comes first.
  for (Block *block = rewriter.getInsertionBlock();; block = block->getParentOp()->getBlock()) {
    if (Value known = computed.lookup(keyIn(block)))
      return known;
    if (block == site->getBlock())
      break;
  }
  return computed[keyIn(rewriter.getInsertionBlock())] = create<Op>(first, second);
}

Value Emitter::constant(TypedAttr value) {
  return ahead<arith::ConstantOp>(value.getAsOpaquePointer(), value);
}

Value Emitter::poison(Type type) { return ahead<ub::PoisonOp>(type.getAsOpaquePointer(), type); }

Value Emitter::broadcast(Value scalar, int64_t lanes) {
  const auto type = VectorType::get(lanes, scalar.getType());
  if (Attribute number; matchPattern(scalar, m_Constant(&number)) && isa<FloatAttr, IntegerAttr>(number))
    return constant(DenseElementsAttr::get(type, number));
  return once<vector::BroadcastOp>(type, scalar);
}

Value Emitter::mask(Index active, int64_t length) {
  const auto type = VectorType::get(length, rewriter.getI1Type());
  if (active.base)
    return once<vector::CreateMaskOp>(type, valueOf(active));
  const DenseI64ArrayAttr sizes = rewriter.getDenseI64ArrayAttr({active.offset});
  const Attribute key = rewriter.getDenseI64ArrayAttr({active.offset, length});
  return ahead<vector::ConstantMaskOp>(key.getAsOpaquePointer(), type, sizes);
}

OpFoldResult Emitter::foldedValueOf(Index index) {
  return index.base ? OpFoldResult(valueOf(index)) : rewriter.getIndexAttr(index.offset);
}

Value Emitter::valueOf(Index index) {
  if (index.base && index.offset == 0)
    return index.base;
  const Value offset = constant(rewriter.getIndexAttr(index.offset));
  return index.base ? once<arith::AddIOp>(index.base, offset) : offset;
}

Values Emitter::valuesOf(ArrayRef<Index> indices) {
  Values values;
  for (const Index index : indices)
    values.push_back(valueOf(index));
  return values;
}

Index Emitter::scale(Index index, int64_t factor) {
  if (factor == 0)
    return {};
  if (index.base && factor != 1)
    index.base = once<arith::MulIOp>(index.base, valueOf({{}, factor}));
  return {index.base, index.offset * factor};
}

Index Emitter::multiply(Index left, Index right) {
  if (!left.base || !right.base)
    return right.base ? scale(right, left.offset) : scale(left, right.offset);
  const Values factors = valuesOf({left, right});
  return {once<arith::MulIOp>(factors[0], factors[1])};
}

Index Emitter::add(Index left, Index right) {
  if (left.base && right.base)
    return {once<arith::AddIOp>(left.base, right.base), left.offset + right.offset};
  return {left.base ? left.base : right.base, left.offset + right.offset};
}

Index Emitter::sizeOf(Value shaped, unsigned dim) {
  const auto type = cast<ShapedType>(shaped.getType());
  if (!type.isDynamicDim(dim))
    return {{}, type.getDimSize(dim)};
  const Value position = valueOf({{}, dim});
  return {isa<TensorType>(type) ? once<tensor::DimOp>(shaped, position)
                                : once<memref::DimOp>(shaped, position)};
}

Values Emitter::loop(Index from, Index to, int64_t step, ValueRange carried,
                     function_ref<Values(Value, ValueRange)> body) {
  const Values bounds = valuesOf({from, to, {{}, step}});
  auto forOp = create<scf::ForOp>(bounds[0], bounds[1], bounds[2], carried,
                                  [](OpBuilder &, Location, Value, ValueRange) {});
  const OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointToStart(forOp.getBody());
  create<scf::YieldOp>(body(forOp.getInductionVar(), forOp.getRegionIterArgs()));
  return forOp.getResults();
}

Values Emitter::forEachPiece(Index size, int64_t step, Tail tail, ValueRange carried, PieceBody body) {
  const auto piecesOf = [&](Index from, Index to, int64_t length, ValueRange values) {
    return loop(from, to, length, values,
                [&](Value start, ValueRange inner) { return body({{start}, length}, inner); });
  };
  if (!size.base) {
    const int64_t remainder = size.offset % step;
    const int64_t whole = size.offset - remainder;
    Values values = carried;
    if (whole == step)
      values = body({{}, step}, values);
    else if (whole > 0)
      values = piecesOf({}, {{}, whole}, step, values);
    return remainder ? body({{{}, whole}, remainder}, values) : values;
  }
  if (step == 1)
    return piecesOf({}, size, 1, carried);

  const Value end = valueOf(size);
  const Value remainder = once<arith::RemUIOp>(end, valueOf({{}, step}));
  const Index whole{once<arith::SubIOp>(end, remainder)};
  const Values values = piecesOf({}, whole, step, carried);
  if (tail == Tail::OneByOne)
    return piecesOf(whole, size, 1, values);
  // Runs once, or not at all.
  return loop(whole, size, step, values,
              [&](Value start, ValueRange inner) { return body({{start}, step, remainder}, inner); });
}

Value Emitter::read(Value source, ArrayRef<Index> at, ArrayRef<int64_t> shape, Value mask) {
  const auto type = VectorType::get(shape, getElementTypeOrSelf(source));
  const Values indices = valuesOf(at);
  const Value padding =
      mask ? poison(type.getElementType()) : constant(rewriter.getZeroAttr(type.getElementType()));
  return create<vector::TransferReadOp>(
      type, source, indices, AffineMap::getMinorIdentityMap(at.size(), shape.size(), rewriter.getContext()),
      padding, mask, rewriter.getBoolArrayAttr(SmallVector<bool>(shape.size(), true)));
}

Values Emitter::write(Value vector, Value destination, ArrayRef<Index> at, Value mask,
                      ArrayRef<unsigned> dims) {
  auto type = cast<VectorType>(vector.getType());
  SmallVector<unsigned> along =
      dims.empty() ? llvm::to_vector(llvm::seq<unsigned>(at.size() - type.getRank(), at.size()))
                   : llvm::to_vector(dims);
  const Values indices = valuesOf(at);
  // MLIR 22 bufferizes a write at the origin as one that covers the tensor, and so drops the other elements,
  // if the vector's sizes reach the tensor's *first* ones. With the tensor's rank, they are compared rightly.
  const auto reaches = [](auto sizes) { return std::get<0>(sizes) <= std::get<1>(sizes); };
  if (auto tensor = cast<ShapedType>(destination.getType());
      isTensor(destination) && tensor.hasStaticShape() && tensor.getNumElements() > type.getNumElements() &&
      llvm::all_of(indices, isZeroInteger) &&
      llvm::all_of(llvm::zip(tensor.getShape(), type.getShape()), reaches)) {
    SmallVector<int64_t> shape(at.size(), 1);
    for (const auto &[dim, size] : llvm::zip_equal(along, type.getShape()))
      shape[dim] = size;
    vector = create<vector::ShapeCastOp>(VectorType::get(shape, type.getElementType()), vector);
    if (mask)
      mask = create<vector::ShapeCastOp>(VectorType::get(shape, rewriter.getI1Type()), mask);
    along = llvm::to_vector(llvm::seq<unsigned>(at.size()));
  }
  const auto map = AffineMap::getMultiDimMapWithTargets(at.size(), along, rewriter.getContext());
  return create<vector::TransferWriteOp>(vector, destination, indices, AffineMapAttr::get(map), mask,
                                         rewriter.getBoolArrayAttr(SmallVector<bool>(along.size(), true)))
      ->getResults();
}

Value Emitter::load(Value array, ValueRange at) {
  if (isTensor(array))
    return create<tensor::ExtractOp>(array, at);
  return create<memref::LoadOp>(array, at);
}

Values Emitter::store(Value scalar, Value array, ValueRange at) {
  if (isTensor(array))
    return {create<tensor::InsertOp>(scalar, array, at)};
  create<memref::StoreOp>(scalar, array, at);
  return {};
}

/// `buffer-deallocation-pipeline` refuses a `dealloc` without this, and with no `dealloc` other users would
/// leak.
static Operation *markManual(Operation *op) {
  op->setAttr(bufferization::BufferizationDialect::kManualDeallocation, UnitAttr::get(op->getContext()));
  return op;
}

Value Emitter::allocate(Value like, ArrayRef<OpFoldResult> shape, Type element) {
  if (isTensor(like))
    return create<tensor::EmptyOp>(shape, element);
  return *allocations.insert(markManual(create<memref::AllocOp>(shape, element))->getResult(0)).first;
}

void Emitter::release(Value array) {
  if (allocations.erase(array))
    markManual(create<memref::DeallocOp>(array));
}

Value Emitter::collapse(Value array, ArrayRef<ReassociationIndices> groups) {
  if (groups.size() == shapeOf(array).size())
    return array;
  if (isTensor(array))
    return create<tensor::CollapseShapeOp>(array, groups);
  return create<memref::CollapseShapeOp>(array, groups);
}

Value Emitter::expand(Value array, ArrayRef<ReassociationIndices> groups, ArrayRef<int64_t> shape) {
  if (groups.size() == shape.size())
    return array;
  if (isTensor(array))
    return create<tensor::ExpandShapeOp>(cast<RankedTensorType>(array.getType()).clone(shape), array, groups);
  return create<memref::ExpandShapeOp>(shape, array, groups);
}

void Emitter::finish(ValueRange results, Operation *replaced) {
  SmallVector<Operation *> built;
  for (Operation *op = next->getPrevNode(); op != previous; op = op->getPrevNode())
    op->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *inner) { built.push_back(inner); });
  // Only leaves are erased, and the results stay even where nothing uses them.
  for (Operation *op : built)
    if (op->getNumRegions() == 0 && isOpTriviallyDead(op) &&
        llvm::none_of(results, [&](Value result) { return result.getDefiningOp() == op; }))
      rewriter.eraseOp(op);
  rewriter.replaceOp(replaced ? replaced : site, results);
}

} // namespace loupe::passes

#include "passes/cancel-transposes/Layout.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes::transposes {
namespace {

Layout withoutUnitDims(Value value, const Layout &layout) {
  return llvm::filter_to_vector<4>(layout,
                                   [&](int64_t dim) { return plainVectorOf(value).getDimSize(dim) != 1; });
}

int64_t rankOf(Value value) { return plainVectorOf(value) ? plainVectorOf(value).getRank() : 0; }

/// An extract or insert of either kind. The dimensions of `part` are the last ones of `whole`.
struct Subvector {
  Value whole, part;
  /// Of the leading dimensions.
  SmallVector<OpFoldResult> offsets;
  bool inserts = false;
  /// `vector.extract` and `vector.insert` take only leading dimensions, but take them at run time too.
  bool byPosition = false;

  int64_t droppedDims() const { return rankOf(whole) - rankOf(part); }
  bool keepsItsOp(const Layout &layout) const {
    return byPosition && llvm::all_of(ArrayRef(layout).take_front(droppedDims()),
                                      [&](int64_t dim) { return dim < droppedDims(); });
  }
};

std::optional<Subvector> subvectorOf(Operation *op) {
  const auto mixed = [](ArrayAttr offsets) {
    return SmallVector<OpFoldResult>(offsets.begin(), offsets.end());
  };
  if (auto slice = dyn_cast<vector::ExtractStridedSliceOp>(op))
    return Subvector{slice.getSource(), slice.getResult(), mixed(slice.getOffsets())};
  if (auto slice = dyn_cast<vector::InsertStridedSliceOp>(op))
    return Subvector{slice.getDest(), slice.getValueToStore(), mixed(slice.getOffsets()), true};
  if (auto extract = dyn_cast<vector::ExtractOp>(op))
    return Subvector{extract.getSource(), extract.getResult(), extract.getMixedPosition(), false, true};
  if (auto insert = dyn_cast<vector::InsertOp>(op))
    return Subvector{insert.getDest(), insert.getValueToStore(), insert.getMixedPosition(), true, true};
  return std::nullopt;
}

std::optional<OpLayouts> subvectorLayouts(Operation *op, const Subvector &subvector, const Layout &known) {
  const int64_t dropped = subvector.droppedDims();
  Layout whole = known;
  if (static_cast<int64_t>(known.size()) < rankOf(subvector.whole)) {
    whole = llvm::to_vector<4>(llvm::seq(dropped));
    for (const int64_t dim : known)
      whole.push_back(dim + dropped);
  }
  const auto isFixed = [](OpFoldResult offset) {
    return getConstantIntValue(offset).value_or(-1) >= 0 && isa<Attribute>(offset);
  };
  if (!subvector.keepsItsOp(whole) && !llvm::all_of(subvector.offsets, isFixed))
    return std::nullopt;
  Layout part;
  for (const int64_t dim : whole)
    if (dim >= dropped)
      part.push_back(dim - dropped);
  OpLayouts layouts;
  for (const Value value : valuesOf(op))
    layouts.push_back(rankOf(value) == 0                         ? Layout()
                      : rankOf(value) == rankOf(subvector.whole) ? whole
                                                                 : part);
  return layouts;
}

Value buildSubvector(OpBuilder &builder, Location loc, const Subvector &subvector, const Layout &layout,
                     ValueRange operands) {
  const Value whole = operands[subvector.inserts ? 1 : 0];
  if (subvector.keepsItsOp(layout)) {
    SmallVector<OpFoldResult> position;
    for (const int64_t dim : ArrayRef(layout).take_front(subvector.droppedDims()))
      position.push_back(subvector.offsets[dim]);
    if (subvector.inserts)
      return vector::InsertOp::create(builder, loc, operands[0], whole, position);
    return vector::ExtractOp::create(builder, loc, whole, position);
  }
  SmallVector<int64_t> offsets = *getConstantIntValues(subvector.offsets);
  offsets.resize(layout.size(), 0);
  offsets = applyPermutation(offsets, layout);
  SmallVector<int64_t> sizes(subvector.droppedDims(), 1);
  llvm::append_range(sizes, plainVectorOf(subvector.part).getShape());
  sizes = applyPermutation(sizes, layout);
  const SmallVector<int64_t> strides(layout.size(), 1);
  if (!subvector.inserts)
    return vector::ExtractStridedSliceOp::create(builder, loc, whole, offsets, sizes, strides);
  const Value part =
      reshape(builder, loc, operands[0], VectorType::get(sizes, plainVectorOf(whole).getElementType()));
  return vector::InsertStridedSliceOp::create(builder, loc, part, whole, offsets, strides);
}

/// A shape cast splits and joins runs of dimensions. It passes a layout that moves each run as one.
std::optional<Layout> layoutAcrossShapeCast(Value from, const Layout &layout, Value to) {
  const ArrayRef<int64_t> fromShape = plainVectorOf(from).getShape();
  const ArrayRef<int64_t> toShape = plainVectorOf(to).getShape();
  const SmallVector<int64_t> fromStrides = computeStrides(fromShape);
  const SmallVector<int64_t> toStrides = computeStrides(toShape);
  Layout result;
  for (auto [dim, size] : llvm::enumerate(toShape))
    if (size == 1)
      result.push_back(dim);

  const Layout order = withoutUnitDims(from, layout);
  for (size_t index = 0; index < order.size(); ++index) {
    // The run spans the strides from `lowest` up to, but without, `end`.
    const int64_t end = fromStrides[order[index]] * fromShape[order[index]];
    int64_t lowest = fromStrides[order[index]];
    while (index + 1 < order.size() && fromStrides[order[index + 1]] * fromShape[order[index + 1]] == lowest)
      lowest = fromStrides[order[++index]];
    int64_t covered = 1;
    for (auto [dim, size] : llvm::enumerate(toShape))
      if (size != 1 && toStrides[dim] >= lowest && toStrides[dim] * size <= end) {
        result.push_back(dim);
        covered *= size;
      }
    if (covered * lowest != end)
      return std::nullopt;
  }
  return result;
}

bool isLaneByLane(Operation *op) {
  if (auto cast = dyn_cast<vector::BitCastOp>(op))
    return cast.getSourceVectorType().getShape() == cast.getResultVectorType().getShape();
  return OpTrait::hasElementwiseMappableTraits(op) && op->getNumRegions() == 0 && isMemoryEffectFree(op);
}

} // namespace

VectorType plainVectorOf(Value value) {
  const auto type = dyn_cast<VectorType>(value.getType());
  return type && type.getRank() > 0 && !type.isScalable() ? type : nullptr;
}

VectorType permutedType(Value value, const Layout &layout) {
  const VectorType type = plainVectorOf(value);
  return VectorType::get(applyPermutation(type.getShape(), layout), type.getElementType());
}

bool haveSameOrder(Value value, const Layout &first, const Layout &second) {
  return withoutUnitDims(value, first) == withoutUnitDims(value, second);
}

bool keepsOrder(Value value, const Layout &layout) { return llvm::is_sorted(withoutUnitDims(value, layout)); }

bool isUniform(Value value) {
  if (auto constant = value.getDefiningOp<arith::ConstantOp>())
    return isa<SplatElementsAttr>(constant.getValue());
  if (auto broadcast = value.getDefiningOp<vector::BroadcastOp>())
    return !isa<VectorType>(broadcast.getSourceType());
  return value.getDefiningOp<ub::PoisonOp>();
}

Value remakeUniform(OpBuilder &builder, Value value, VectorType type) {
  if (auto constant = value.getDefiningOp<arith::ConstantOp>())
    return arith::ConstantOp::create(builder, value.getLoc(),
                                     cast<DenseElementsAttr>(constant.getValue()).resizeSplat(type));
  Operation *op = value.getDefiningOp();
  return builder.create(op->getLoc(), op->getName().getIdentifier(), op->getOperands(), type, op->getAttrs())
      ->getResult(0);
}

SmallVector<Value> valuesOf(Operation *op) {
  SmallVector<Value> values = op->getOperands();
  llvm::append_range(values, op->getResults());
  return values;
}

std::optional<OpLayouts> inferLayouts(Operation *op, Value known, const Layout &layout) {
  const SmallVector<Value> values = valuesOf(op);
  if (isa<vector::MaskOp>(op->getParentOp()) || llvm::any_of(values, [](Value value) {
        return isa<ShapedType>(value.getType()) && !plainVectorOf(value);
      }))
    return std::nullopt;
  if (isLaneByLane(op))
    return llvm::map_to_vector<4>(values,
                                  [&](Value value) { return plainVectorOf(value) ? layout : Layout(); });
  if (const std::optional<Subvector> subvector = subvectorOf(op))
    return subvectorLayouts(op, *subvector, layout);
  if (!isa<vector::ShapeCastOp>(op))
    return std::nullopt;
  const bool forwards = known == values[0];
  const std::optional<Layout> other = layoutAcrossShapeCast(known, layout, values[forwards ? 1 : 0]);
  if (!other)
    return std::nullopt;
  return forwards ? OpLayouts{layout, *other} : OpLayouts{*other, layout};
}

SmallVector<Value> buildPermuted(OpBuilder &builder, Operation *op, const OpLayouts &layouts,
                                 ValueRange operands) {
  if (isa<vector::ShapeCastOp>(op))
    return operands;
  const std::optional<Subvector> subvector = subvectorOf(op);
  SmallVector<Value> shaped = operands;
  for (auto [index, operand] : llvm::enumerate(shaped))
    if (!layouts[index].empty())
      operand = reshape(builder, op->getLoc(), operand, permutedType(op->getOperand(index), layouts[index]));
  if (subvector)
    return {buildSubvector(builder, op->getLoc(), *subvector, layouts[subvector->inserts ? 1 : 0], shaped)};
  SmallVector<Type> types;
  for (const Value result : op->getResults())
    types.push_back(permutedType(result, layouts.back()));
  return builder.create(op->getLoc(), op->getName().getIdentifier(), shaped, types, op->getAttrs())
      ->getResults();
}

Value reshape(OpBuilder &builder, Location loc, Value value, Type type) {
  if (auto cast = value.getDefiningOp<vector::ShapeCastOp>(); cast && value.getType() != type)
    value = cast.getSource();
  return value.getType() == type ? value : vector::ShapeCastOp::create(builder, loc, type, value);
}

} // namespace loupe::passes::transposes

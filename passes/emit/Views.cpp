#include "passes/emit/Views.h"

#include <mlir/Analysis/Presburger/IntegerRelation.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Interfaces/ValueBoundsOpInterface.h>

using namespace mlir;

namespace loupe::passes {
namespace {

/// The memref itself, what it is a view of, and so on.
SmallVector<Value> viewChainOf(Value memref) {
  SmallVector<Value> chain = {memref};
  while (staysInSource(chain.back().getDefiningOp()))
    chain.push_back(chain.back().getDefiningOp()->getOperand(0));
  return chain;
}

/// The bytes `start + Σ strides[d] × i[d]`, for each `i[d]` below `sizes[d]`.
struct ByteLattice {
  llvm::DynamicAPInt start;
  SmallVector<llvm::DynamicAPInt> strides;
  SmallVector<int64_t> sizes;
};

/// Of the whole memref, from its own first element. Nothing unless its layout is static.
std::optional<ByteLattice> latticeOf(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type || !type.hasStaticShape() || !type.isStrided() || !type.getElementType().isIntOrFloat())
    return std::nullopt;
  const auto bytes =
      static_cast<int64_t>(llvm::PowerOf2Ceil(llvm::divideCeil(type.getElementTypeBitWidth(), 8)));
  ByteLattice lattice{.sizes = llvm::to_vector(type.getShape())};
  for (const int64_t stride : type.getStridesAndOffset().first) {
    if (ShapedType::isDynamic(stride))
      return std::nullopt;
    lattice.strides.push_back(llvm::DynamicAPInt(stride) * bytes);
  }
  lattice.strides.emplace_back(1);
  lattice.sizes.push_back(bytes);
  return lattice;
}

/// Of the first of the `views`, from the start of the last one's source. Nothing unless all offsets are
/// constants.
std::optional<ByteLattice> latticeOf(ArrayRef<Value> views) {
  // A cast may hide a layout that its source shows.
  views = views.drop_while([](Value it) { return it.getDefiningOp<memref::CastOp>(); });
  std::optional<ByteLattice> lattice = views.empty() ? std::nullopt : latticeOf(views.front());
  for (const Value view : lattice ? views : ArrayRef<Value>()) {
    SmallVector<OpFoldResult> offsets;
    std::optional<ByteLattice> source = ByteLattice{.strides = {llvm::DynamicAPInt(1)}};
    if (auto bytes = view.getDefiningOp<memref::ViewOp>())
      offsets = {bytes.getByteShift()};
    if (auto subview = view.getDefiningOp<memref::SubViewOp>())
      std::tie(offsets, source) = std::pair(subview.getMixedOffsets(), latticeOf(subview.getSource()));
    const std::optional<SmallVector<int64_t>> constants = getConstantIntValues(offsets);
    if (!source || !constants)
      return std::nullopt;
    for (const auto &[offset, stride] : llvm::zip(*constants, source->strides))
      lattice->start += stride * offset;
  }
  return lattice;
}

bool intersect(const ByteLattice &first, const ByteLattice &second) {
  using namespace presburger;
  IntegerPolyhedron indices(PresburgerSpace::getSetSpace(first.sizes.size() + second.sizes.size()));
  for (const auto &[index, size] : llvm::enumerate(llvm::concat<const int64_t>(first.sizes, second.sizes))) {
    indices.addBound(BoundType::LB, index, 0);
    indices.addBound(BoundType::UB, index, size - 1);
  }
  SmallVector<llvm::DynamicAPInt> sameByte(first.strides);
  for (const llvm::DynamicAPInt &stride : second.strides)
    sameByte.push_back(-stride);
  sameByte.push_back(first.start - second.start);
  indices.addEquality(sameByte);
  return !indices.isIntegerEmpty();
}

/// For subviews of one source, whose offsets may be dynamic.
bool areDisjointSlices(Value first, Value second) {
  auto left = first.getDefiningOp<memref::SubViewOp>(), right = second.getDefiningOp<memref::SubViewOp>();
  return left && right && left.hasUnitStride() && right.hasUnitStride() &&
         !overlapsItself(left.getSourceType()) &&
         !ValueBoundsConstraintSet::areOverlappingSlices(first.getContext(), HyperrectangularSlice(left),
                                                         HyperrectangularSlice(right))
              .value_or(true);
}

} // namespace

bool staysInSource(Operation *op) {
  return isa_and_present<memref::SubViewOp, memref::ViewOp, memref::CastOp, memref::ExpandShapeOp,
                         memref::CollapseShapeOp, memref::TransposeOp, memref::AssumeAlignmentOp>(op);
}

bool areDisjointViews(Value first, Value second) {
  SmallVector<Value> left = viewChainOf(first), right = viewChainOf(second);
  if (left.back() != right.back())
    return false;
  while (!left.empty() && !right.empty() && left.back() == right.back()) {
    left.pop_back();
    right.pop_back();
  }
  if (left.empty() || right.empty())
    return false;
  const std::optional<ByteLattice> one = latticeOf(left), other = latticeOf(right);
  return one && other ? !intersect(*one, *other) : areDisjointSlices(left.back(), right.back());
}

bool overlapsItself(MemRefType type) {
  if (!type.isStrided())
    return true;
  SmallVector<std::pair<int64_t, int64_t>> dimensions;
  for (const auto &[stride, size] : llvm::zip_equal(type.getStridesAndOffset().first, type.getShape()))
    if (ShapedType::isStatic(stride) && size != 1)
      dimensions.emplace_back(std::abs(stride), ShapedType::isStatic(size) ? size : 2);
  llvm::sort(dimensions);
  int64_t reach = 0;
  for (const auto &[stride, size] : dimensions) {
    if (stride <= reach)
      return true;
    reach += stride * (size - 1);
  }
  return false;
}

} // namespace loupe::passes

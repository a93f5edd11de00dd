#include "passes/emit/Operands.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Interfaces/ValueBoundsOpInterface.h>

using namespace mlir;

namespace loupe::passes {
namespace {

/// Keeps products of sizes and factors far from overflow.
constexpr int64_t largestFactor = int64_t{1} << 24;

bool addTerms(AffineExpr expression, int64_t factor, Subscript &terms) {
  if (const auto loop = dyn_cast<AffineDimExpr>(expression)) {
    terms.push_back({loop.getPosition(), factor});
    return true;
  }
  const auto both = dyn_cast<AffineBinaryOpExpr>(expression);
  if (!both)
    return expression == 0;
  if (both.getKind() == AffineExprKind::Add)
    return addTerms(both.getLHS(), factor, terms) && addTerms(both.getRHS(), factor, terms);
  const auto scale = dyn_cast<AffineConstantExpr>(both.getRHS());
  return both.getKind() == AffineExprKind::Mul && scale && scale.getValue() > 0 &&
         scale.getValue() <= largestFactor / factor &&
         addTerms(both.getLHS(), factor * scale.getValue(), terms);
}

/// The memref itself, what it is a view of, and so on. Casts and reshapes show all of their source, and are
/// left out.
SmallVector<Value> viewedBy(Value memref) {
  SmallVector<Value> chain;
  while (true) {
    Operation *maker = memref.getDefiningOp();
    if (!isa_and_present<memref::CastOp, memref::ExpandShapeOp, memref::CollapseShapeOp>(maker)) {
      chain.push_back(memref);
      if (!isa_and_present<memref::SubViewOp>(maker))
        return chain;
    }
    memref = maker->getOperand(0);
  }
}

bool areSeenToOverlap(Value first, Value second) {
  const SmallVector<Value> one = viewedBy(first), other = viewedBy(second);
  if (llvm::is_contained(one, other.front()) || llvm::is_contained(other, one.front()))
    return true;
  if (one.size() < 2 || other.size() < 2 || one[1] != other[1])
    return false;
  auto left = one.front().getDefiningOp<memref::SubViewOp>(),
       right = other.front().getDefiningOp<memref::SubViewOp>();
  return left.hasUnitStride() && right.hasUnitStride() &&
         ValueBoundsConstraintSet::areOverlappingSlices(first.getContext(), HyperrectangularSlice(left),
                                                        HyperrectangularSlice(right))
             .value_or(false);
}

} // namespace

int64_t bitsOf(Type element) { return element.isIndex() ? 64 : element.getIntOrFloatBitWidth(); }

llvm::Error checkElement(Type element) {
  if (element.isIntOrFloat() && element.getIntOrFloatBitWidth() < 8)
    return llvm::createStringError(llvm::formatv(
        "{0} is narrower than a byte: a vector packs such elements and memory does not", element));
  if (isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
      (element.isSignlessInteger() && llvm::is_contained({8, 16, 32, 64}, bitsOf(element))))
    return llvm::Error::success();
  return llvm::createStringError(llvm::formatv("RVV has no vectors of {0}", element));
}

llvm::Error checkOperand(Type type, bool onTensors) {
  if (!isa<RankedTensorType, MemRefType>(type))
    return llvm::createStringError(llvm::formatv("a rank is needed, and {0} has none", type));
  if (isa<TensorType>(type) != onTensors)
    return llvm::createStringError("it mixes tensors and memrefs");
  if (llvm::is_contained(cast<ShapedType>(type).getShape(), 0))
    return llvm::createStringError(llvm::formatv("{0} is empty, so there is nothing to do", type));
  if (auto tensor = dyn_cast<RankedTensorType>(type); tensor && tensor.getEncoding())
    return llvm::createStringError("a tensor has an encoding, so its layout in memory is unknown");
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
    return llvm::createStringError("a memref's layout is not strided");
  return llvm::Error::success();
}

llvm::Error checkApart(ValueRange inputs, Value output) {
  if (isa<MemRefType>(output.getType()) &&
      llvm::any_of(inputs, [&](Value input) { return areSeenToOverlap(input, output); }))
    return llvm::createStringError(
        "its output overlaps an input, so its result depends on the order of its loops");
  return llvm::Error::success();
}

Refusal refuseGaps(ValueRange arrays) {
  for (const Value array : arrays)
    if (auto memref = dyn_cast<MemRefType>(array.getType()); memref && !memref.isLastDimUnitStride())
      return llvm::formatv("the last dimension of {0} may have gaps, so it has no rows to load", memref)
          .str();
  return std::nullopt;
}

std::optional<Subscripts> subscriptsOf(AffineMap map) {
  Subscripts subscripts;
  llvm::SmallDenseSet<unsigned> loops;
  for (const AffineExpr result : map.getResults())
    if (!addTerms(result, 1, subscripts.emplace_back()) ||
        !llvm::all_of(subscripts.back(), [&](Term term) { return loops.insert(term.loop).second; }))
      return std::nullopt;
  return subscripts;
}

} // namespace loupe::passes

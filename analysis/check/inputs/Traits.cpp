#include "analysis/check/inputs/Traits.h"

#include "analysis/check/inputs/Signature.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Linalg/Utils/Utils.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/IntegerSet.h>
#include <mlir/Interfaces/CallInterfaces.h>
#include <mlir/Interfaces/LoopLikeInterface.h>

#include <cmath>
#include <set>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

/// A constant with more elements is data, not a threshold.
constexpr int64_t mostElements = 16;

double tripsOf(Operation *op) {
  constexpr double unknownTrips = 8;
  double trips = 1;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    for (const int64_t range : structured.getStaticLoopRanges())
      trips *= ShapedType::isDynamic(range) ? unknownTrips : static_cast<double>(range);
  } else if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    const std::optional<APInt> count = loop.getStaticTripCount();
    trips = count ? count->roundToDouble() : unknownTrips;
  }
  return trips;
}

struct Constants {
  explicit Constants(ModuleOp module) {
    module.walk([&](Operation *op) {
      // Of other ops, only those that hold bounds and cases: an enum is an integer too.
      if (!op->hasTrait<OpTrait::ConstantLike>() && !isa<LoopLikeOpInterface>(op) &&
          !op->getName().stripDialect().contains("switch") &&
          !llvm::is_contained({"affine", "tosa"}, op->getName().getDialectNamespace()))
        return;
      for (const NamedAttribute attribute : op->getAttrDictionary())
        add(attribute.getValue());
    });
  }

  void add(Attribute attribute) {
    const auto addTerms = [&](ArrayRef<AffineExpr> sums) {
      for (const AffineExpr sum : sums)
        sum.walk([&](AffineExpr term) {
          if (const auto constant = dyn_cast<AffineConstantExpr>(term))
            integers.insert(constant.getValue() < -1 && constant.getValue() > INT64_MIN
                                ? -constant.getValue()
                                : constant.getValue());
        });
    };
    if (auto integer = dyn_cast<IntegerAttr>(attribute); integer && integer.getValue().isSignedIntN(64))
      integers.insert(integer.getValue().getSExtValue());
    else if (auto number = dyn_cast<FloatAttr>(attribute); number && std::isfinite(number.getValueAsDouble()))
      floats.insert(number.getValueAsDouble());
    else if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute);
             dense && (dense.isSplat() || dense.size() <= mostElements))
      for (const int64_t index : llvm::seq(dense.isSplat() ? 1 : dense.size()))
        add(dense.getValues<Attribute>()[index]);
    else if (auto cases = dyn_cast<DenseI64ArrayAttr>(attribute))
      llvm::copy_if(cases.asArrayRef(), std::inserter(integers, integers.end()), ShapedType::isStatic);
    else if (auto map = dyn_cast<AffineMapAttr>(attribute))
      addTerms(map.getValue().getResults());
    else if (auto set = dyn_cast<IntegerSetAttr>(attribute))
      addTerms(set.getValue().getConstraints());
  }

  std::set<int64_t> integers;
  std::set<double> floats;
};

template <typename T> std::vector<T> changedFirst(const std::set<T> &before, const std::set<T> &after) {
  std::vector<T> all;
  std::ranges::set_symmetric_difference(before, after, std::back_inserter(all));
  const auto changed = std::ssize(all);
  std::ranges::set_intersection(before, after, std::back_inserter(all));
  // The ordinary runs have tried the small ones.
  std::stable_sort(all.begin() + changed, all.end(),
                   [](T left, T right) { return std::abs(double(left)) > std::abs(double(right)); });
  return all;
}

bool mayGiveEitherZero(Operation *op) {
  const auto kind = op->getAttrOfType<vector::CombiningKindAttr>("kind");
  const StringRef name = op->getName().getStringRef();
  // MLIR's expansions of complex functions set a part to +0 where it would be either zero.
  if (StringRef function = name; function.consume_front("complex."))
    return !llvm::is_contained({"constant", "create", "re", "im", "add", "sub", "mul", "neg", "conj"},
                               function);
  return name.contains("maxnum") || name.contains("minnum") ||
         (kind && llvm::is_contained({vector::CombiningKind::MAXNUMF, vector::CombiningKind::MINNUMF},
                                     kind.getValue()));
}

double workOf(Operation *op) {
  double inner = 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      inner += workOf(&nested);
  const double trips = tripsOf(op);
  return trips == 1 ? inner : trips * std::max(inner, 1.0);
}

} // namespace

void Traits::measureLoops(ModuleOp original) {
  work = workOf(original);
  original.walk([&](Operation *op) {
    for (const Type type : op->getResultTypes())
      if (const std::optional<Element> element = elementOf(getElementTypeOrSelf(type));
          element && element->isFloat() && !isa<CallOpInterface>(op))
        narrowestFloat = std::min(narrowestFloat, element->bits);
  });
  original.walk([&](linalg::LinalgOp op) {
    double terms = 1;
    for (const auto &[range, iterator] : llvm::zip(op.getStaticLoopRanges(), op.getIteratorTypesArray()))
      terms *= linalg::isReductionIterator(iterator) && range > 0 ? static_cast<double>(range) : 1;
    for (Operation &inner : *op.getBlock())
      if (const auto element =
              isa<arith::AddFOp>(inner) ? elementOf(inner.getResult(0).getType()) : std::nullopt)
        longestSum[element->format] = std::max(longestSum[element->format], terms);
  });
}

Traits::Traits(ModuleOp original, ModuleOp changed) {
  // Code that tests for NaN expects some, whatever one op in it promises.
  auto harmless = arith::FastMathFlags::none;
  original.walk([&](arith::CmpFOp op) {
    if (op.getPredicate() == arith::CmpFPredicate::UNO)
      harmless = arith::FastMathFlags::nnan;
  });
  original.walk([&](Operation *op) {
    hasLoopsOrAllocations |= isa<LoopLikeOpInterface, CallOpInterface>(op) || op->getNumSuccessors() > 0 ||
                             llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType, BaseMemRefType>);
    spreadsNaNs |= op->getName().stripDialect().starts_with("winograd_");
    if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
      assumesNoOverflow |= flagged.hasNoSignedWrap() || flagged.hasNoUnsignedWrap();
    if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op); flagged && flagged.getFastMathFlagsAttr())
      assumesFinite |= !bitEnumContainsAll(harmless, flagged.getFastMathFlagsAttr().getValue());
  });
  for (ModuleOp module : {original, changed})
    module.walk([&](Operation *op) {
      mixesZeros |= mayGiveEitherZero(op);
      for (const StringRef prefix : {"math.", "complex.", "llvm.intr.", "linalg.winograd_"})
        hasExpandedOps |= op->getName().getStringRef().starts_with(prefix);
    });
  const Constants before(original), after(changed);
  integers = changedFirst(before.integers, after.integers);
  floats = changedFirst(before.floats, after.floats);
}

} // namespace loupe::analysis::check

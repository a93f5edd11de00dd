#include "passes/expand-index/IndexOp.h"

#include "passes/expand-index/Lanes.h"
#include "passes/vector-index/Dialect.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes {
namespace {

IndexOp viewOf(auto op, bool isDelinearize, bool isDisjoint) {
  SmallVector<OpFoldResult> basis =
      getMixedValues(op.getStaticBasis(), op.getDynamicBasis(), op.getContext());
  for (OpFoldResult &size : basis)
    if (const std::optional<int64_t> constant = getConstantIntValue(size); constant > 0)
      size = getAsIndexOpFoldResult(op.getContext(), *constant);
  const SmallVector<Value> indices = op.getMultiIndex();
  return {op,         isDelinearize,
          isDisjoint, op.getLinearIndex(),
          indices,    llvm::to_vector(ArrayRef(basis).take_back(std::max<size_t>(indices.size(), 1) - 1))};
}

std::optional<int64_t> staticSize(OpFoldResult size) {
  return isa<Attribute>(size) ? getConstantIntValue(size) : std::nullopt;
}

/// Index arithmetic on scalars or whole vectors. A size is a scalar, made a vector once where it is used.
class ArithAlgebra {
public:
  using Term = Value;
  using Size = OpFoldResult;

  ArithAlgebra(OpBuilder &builder, Location loc, Type type) : builder(builder), loc(loc), type(type) {}

  Term zero() { return splat(builder.getIndexAttr(0)); }
  Size size(OpFoldResult value) { return value; }
  Term add(Term left, Term right) { return arith::AddIOp::create(builder, loc, left, right); }
  Term scale(Term term, Size by) { return arith::MulIOp::create(builder, loc, term, splat(by)); }

  Size product(Size left, Size right) {
    if (staticSize(left) && staticSize(right))
      return builder.getIndexAttr(*staticSize(left) * *staticSize(right));
    return arith::MulIOp::create(builder, loc, scalar(left), scalar(right)).getResult();
  }

  Term floorDiv(Term term, Size by) {
    if (const std::optional<int64_t> shift = log2Of(by))
      return arith::ShRSIOp::create(builder, loc, term, splat(builder.getIndexAttr(*shift)));
    return arith::FloorDivSIOp::create(builder, loc, term, splat(by));
  }

  /// A remainder is not negative, so rounding toward zero is right.
  Term divideRemainder(Term remainder, Size by) {
    return log2Of(by) ? floorDiv(remainder, by) : arith::DivSIOp::create(builder, loc, remainder, splat(by));
  }

  Term floorMod(Term term, Size by) {
    if (log2Of(by))
      return arith::AndIOp::create(builder, loc, term, splat(builder.getIndexAttr(*staticSize(by) - 1)));
    const Value remainder = arith::RemSIOp::create(builder, loc, term, splat(by));
    const Value isNegative =
        arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::slt, remainder, zero());
    return arith::SelectOp::create(builder, loc, isNegative, add(remainder, splat(by)), remainder);
  }

private:
  static std::optional<int64_t> log2Of(Size size) {
    const std::optional<int64_t> constant = staticSize(size);
    return constant && llvm::isPowerOf2_64(*constant) ? std::optional(llvm::Log2_64(*constant))
                                                      : std::nullopt;
  }

  Value scalar(Size size) { return materialize(size, builder.getIndexType()); }
  Value splat(Size size) { return materialize(size, type); }

  Value materialize(Size size, Type as) {
    Value &value = materialized[{size.getOpaqueValue(), as}];
    if (value)
      return value;
    const auto vectorType = dyn_cast<VectorType>(as);
    if (const auto constant = dyn_cast<Attribute>(size))
      value = arith::ConstantOp::create(
          builder, loc,
          cast<TypedAttr>(vectorType ? DenseElementsAttr::get(vectorType, constant) : constant));
    else
      value =
          vectorType ? vector::BroadcastOp::create(builder, loc, as, cast<Value>(size)) : cast<Value>(size);
    return value;
  }

  OpBuilder &builder;
  Location loc;
  Type type;
  DenseMap<std::pair<void *, Type>, Value> materialized;
};

/// The same arithmetic as affine expressions, in which each dynamic size is a symbol.
struct AffineAlgebra {
  using Term = AffineExpr;
  using Size = AffineExpr;

  MLIRContext *context;
  SmallVector<Value> symbols;

  Size size(OpFoldResult value) {
    if (const std::optional<int64_t> constant = staticSize(value))
      return getAffineConstantExpr(*constant, context);
    symbols.push_back(cast<Value>(value));
    return getAffineSymbolExpr(symbols.size() - 1, context);
  }

  Term zero() const { return getAffineConstantExpr(0, context); }
  static Term add(Term left, Term right) { return left + right; }
  static Term scale(Term term, Size by) { return term * by; }
  static Size product(Size left, Size right) { return left * right; }
  static Term floorDiv(Term term, Size by) { return term.floorDiv(by); }
  static Term divideRemainder(Term remainder, Size by) { return remainder.floorDiv(by); }
  static Term floorMod(Term term, Size by) { return term % by; }
};

/// The indices that have a use. Index i is `(linear mod stride[i - 1]) floordiv stride[i]`.
template <typename Algebra>
SmallVector<typename Algebra::Term> delinearized(Algebra &algebra, const IndexOp &index,
                                                 typename Algebra::Term linear) {
  SmallVector<typename Algebra::Term> terms;
  auto unbuilt = llvm::count_if(index.indices, [](Value result) { return !result.use_empty(); });
  typename Algebra::Size stride{}; // Null stands for 1.
  for (size_t i = index.indices.size() - 1; unbuilt > 0; --i) {
    const bool isUsed = !index.indices[i].use_empty();
    unbuilt -= isUsed;
    if (i == 0) {
      terms.push_back(stride ? algebra.floorDiv(linear, stride) : linear);
    } else if (staticSize(index.innerSizes[i - 1]) == 1) {
      if (isUsed)
        terms.push_back(algebra.zero());
    } else {
      const auto size = algebra.size(index.innerSizes[i - 1]);
      const auto outerStride = stride ? algebra.product(stride, size) : size;
      if (isUsed) {
        const auto remainder = algebra.floorMod(linear, outerStride);
        terms.push_back(stride ? algebra.divideRemainder(remainder, stride) : remainder);
      }
      stride = outerStride;
    }
  }
  std::ranges::reverse(terms);
  return terms;
}

/// By Horner's rule.
template <typename Algebra>
typename Algebra::Term linearized(Algebra &algebra, const IndexOp &index,
                                  ArrayRef<typename Algebra::Term> indices) {
  if (indices.empty())
    return algebra.zero();
  auto sum = indices.front();
  for (auto [term, size] : llvm::zip_equal(indices.drop_front(), index.innerSizes))
    sum = algebra.add(staticSize(size) == 1 ? sum : algebra.scale(sum, algebra.size(size)), term);
  return sum;
}

template <typename Algebra>
SmallVector<typename Algebra::Term> expanded(Algebra &algebra, const IndexOp &index,
                                             ArrayRef<typename Algebra::Term> inputs) {
  if (index.isDelinearize)
    return delinearized(algebra, index, inputs.front());
  return {linearized(algebra, index, inputs)};
}

Value applyExpression(OpBuilder &builder, Location loc, AffineExpr expression, ValueRange dimensions,
                      ValueRange symbols) {
  if (const auto dimension = dyn_cast<AffineDimExpr>(expression))
    return dimensions[dimension.getPosition()];
  AffineMap map = AffineMap::get(dimensions.size(), symbols.size(), expression);
  SmallVector<Value> operands = dimensions;
  llvm::append_range(operands, symbols);
  affine::canonicalizeMapAndOperands(&map, &operands);
  return affine::AffineApplyOp::create(builder, loc, map, operands);
}

} // namespace

std::optional<IndexOp> IndexOp::of(Operation *op) {
  if (!op)
    return std::nullopt;
  return llvm::TypeSwitch<Operation *, std::optional<IndexOp>>(op)
      .Case<affine::AffineDelinearizeIndexOp, vector_index::DelinearizeOp>(
          [](auto typed) { return viewOf(typed, /*isDelinearize=*/true, /*isDisjoint=*/false); })
      .Case<affine::AffineLinearizeIndexOp, vector_index::LinearizeOp>(
          [](auto typed) { return viewOf(typed, /*isDelinearize=*/false, typed.getDisjoint()); })
      .Default([](Operation *) { return std::nullopt; });
}

IndexOp IndexOp::withoutUnitDimensions() const {
  if (!isDisjoint || indices.empty())
    return *this;
  IndexOp reduced = *this;
  reduced.indices.truncate(1);
  reduced.innerSizes.clear();
  for (auto [value, size] : llvm::zip_equal(llvm::drop_begin(indices), innerSizes)) {
    if (staticSize(size) == 1)
      continue;
    reduced.indices.push_back(value);
    reduced.innerSizes.push_back(size);
  }
  return reduced;
}

SmallVector<Value> expandToArith(OpBuilder &builder, const IndexOp &index) {
  ArithAlgebra algebra(builder, index.op->getLoc(), index.linear.getType());
  return expanded(algebra, index, index.inputs());
}

SmallVector<Value> expandToAffine(OpBuilder &builder, const IndexOp &index) {
  const Location loc = index.op->getLoc();
  AffineAlgebra algebra{builder.getContext()};
  SmallVector<AffineExpr> dimensions(index.inputs().size());
  bindDimsList(builder.getContext(), MutableArrayRef(dimensions));
  const SmallVector<AffineExpr> expressions = expanded(algebra, index, dimensions);

  const auto applyAll = [&](ValueRange scalars) {
    return llvm::map_to_vector(expressions, [&](AffineExpr expression) {
      return applyExpression(builder, loc, expression, scalars, algebra.symbols);
    });
  };
  if (isa<VectorType>(index.linear.getType()))
    return mapLanes(builder, loc, index.inputs(), expressions.size(), applyAll);
  return applyAll(index.inputs());
}

} // namespace loupe::passes

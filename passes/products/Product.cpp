#include "passes/products/Product.h"

#include "passes/emit/Provenance.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Math/IR/Math.h>

using namespace mlir;

namespace loupe::passes::products {
namespace {

/// Far from where a count of multiplications or of bytes would overflow.
constexpr double mostMultiplications = 1e16;

struct BodyFactor {
  OpOperand *operand = nullptr;
  SmallVector<Conversion, 2> conversions;
};

std::optional<BodyFactor> traceFactor(linalg::LinalgOp op, Value value) {
  const auto inputOf = [&](Value inBody) -> OpOperand * {
    const auto argument = dyn_cast<BlockArgument>(inBody);
    OpOperand *operand =
        argument && argument.getOwner() == op.getBlock() ? op.getMatchingOpOperand(argument) : nullptr;
    return operand && op.isDpsInput(operand) ? operand : nullptr;
  };
  BodyFactor factor;
  for (Operation *step; (step = value.getDefiningOp()) && step->getBlock() == op.getBlock();
       value = step->getOperand(0)) {
    OpOperand *zeroPoint = isa<arith::SubIOp>(step) ? inputOf(step->getOperand(1)) : nullptr;
    if (zeroPoint ? !op.isScalar(zeroPoint) : !isPlainCast(step))
      return std::nullopt;
    factor.conversions.insert(factor.conversions.begin(), {step, zeroPoint ? zeroPoint->get() : Value()});
  }
  factor.operand = inputOf(value);
  return factor.operand && !op.isScalar(factor.operand) ? std::optional(factor) : std::nullopt;
}

/// The generic form can give a named op any body.
std::optional<std::array<BodyFactor, 2>> readBody(linalg::LinalgOp op) {
  Block &body = *op.getBlock();
  if (op.getNumDpsInits() != 1 || !llvm::all_of(body, [](Operation &it) { return isMemoryEffectFree(&it); }))
    return std::nullopt;
  const Value sofar = body.getArguments().back();
  Operation *sum = body.getTerminator()->getOperand(0).getDefiningOp();
  Operation *product = isa_and_present<math::FmaOp>(sum) && sum->getOperand(2) == sofar ? sum : nullptr;
  if (isa_and_present<arith::AddFOp, arith::AddIOp>(sum) && llvm::is_contained(sum->getOperands(), sofar))
    if (Operation *term = sum->getOperand(sum->getOperand(0) == sofar).getDefiningOp();
        isa_and_present<arith::MulFOp, arith::MulIOp>(term))
      product = term;
  if (!product)
    return std::nullopt;
  const std::optional<BodyFactor> left = traceFactor(op, product->getOperand(0)),
                                  right = traceFactor(op, product->getOperand(1));
  if (!left || !right || left->operand == right->operand)
    return std::nullopt;
  return left->operand < right->operand ? std::array{*left, *right} : std::array{*right, *left};
}

/// Each parallel loop is one dimension of the output.
bool writesEachElementOnce(linalg::LinalgOp op) {
  const AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  const SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  return map.isProjectedPermutation() && llvm::all_of(llvm::enumerate(iterators), [&](const auto &it) {
           return map.isFunctionOfDim(it.index()) == (it.value() == utils::IteratorType::parallel);
         });
}

llvm::Error checkOperands(Operation *op) {
  for (const Value operand : op->getOperands()) {
    if (llvm::Error error = checkElement(getElementTypeOrSelf(operand)))
      return error;
    if (!isa<ShapedType>(operand.getType()))
      continue;
    if (llvm::Error error = checkOperand(operand.getType(), op->getNumResults() == 1))
      return error;
    if (ShapedType::isDynamicShape(shapeOf(operand)))
      return llvm::createStringError(llvm::formatv("it needs static shapes, and has {0}", operand.getType()));
  }
  return llvm::Error::success();
}

std::optional<unsigned> dimOf(const View &view, unsigned loop) {
  for (const auto &[dim, subscript] : llvm::enumerate(view.subscripts))
    if (llvm::any_of(subscript, [&](Term term) { return term.loop == loop; }))
      return dim;
  return std::nullopt;
}

/// Whether the inner loop, made longer, walks the view as the two do. If so, it has been made to.
bool joinLoops(View &view, unsigned outer, unsigned inner, int64_t innerExtent) {
  const std::optional<unsigned> outerDim = dimOf(view, outer), innerDim = dimOf(view, inner);
  if (!outerDim || !innerDim)
    return !outerDim && !innerDim;
  if (*outerDim + 1 == *innerDim && canFlatten(view.array))
    view.collapse(*innerDim);
  Subscript &terms = view.subscripts[*outerDim];
  auto *outerTerm = std::ranges::find(terms, outer, &Term::loop),
       *innerTerm = std::ranges::find(terms, inner, &Term::loop);
  if (innerTerm == terms.end() || outerTerm->factor != innerTerm->factor * innerExtent)
    return false;
  terms.erase(outerTerm);
  return true;
}

} // namespace

View::View(Value array, Subscripts subscripts)
    : array(array), shape(shapeOf(array)), subscripts(std::move(subscripts)) {
  for (const int64_t dim : llvm::seq<int64_t>(shape.size()))
    groups.push_back({dim});
}

bool View::uses(unsigned loop) const { return dimOf(*this, loop).has_value(); }

std::optional<int64_t> View::stepAlong(unsigned loop) const {
  if (subscripts.empty() || dimOf(*this, loop) != subscripts.size() - 1)
    return std::nullopt;
  return std::ranges::find(subscripts.back(), loop, &Term::loop)->factor;
}

int64_t View::bytes() const {
  return ShapedType::getNumElements(shape) * bitsOf(getElementTypeOrSelf(array)) / 8;
}

void View::collapse(unsigned dim) {
  for (Term &term : subscripts[dim - 1])
    term.factor *= shape[dim];
  llvm::append_range(subscripts[dim - 1], subscripts[dim]);
  llvm::append_range(groups[dim - 1], groups[dim]);
  shape[dim - 1] *= shape[dim];
  subscripts.erase(&subscripts[dim]);
  groups.erase(&groups[dim]);
  shape.erase(&shape[dim]);
}

llvm::Expected<Product> Product::read(Operation *site) {
  if (llvm::Error error = checkOperands(site))
    return error;
  auto op = cast<linalg::LinalgOp>(site);
  const std::optional<std::array<BodyFactor, 2>> body = readBody(op);
  if (!body)
    return llvm::createStringError("its body is not a plain sum of products");
  if (!writesEachElementOnce(op))
    return llvm::createStringError("its parallel loops are not the dimensions of its output");

  Product product{op.getStaticLoopRanges()};
  double multiplications = 1;
  for (const int64_t extent : product.extents)
    multiplications *= static_cast<double>(extent);
  if (multiplications > mostMultiplications)
    return llvm::createStringError("it has more than 10^16 multiplications");
  for (auto [factor, read] : llvm::zip_equal(product.factors, *body)) {
    std::optional<Subscripts> subscripts = subscriptsOf(op.getMatchingIndexingMap(read.operand));
    if (!subscripts)
      return llvm::createStringError("an index is not a sum of different loops with positive strides");
    factor = {read.operand->get(), std::move(*subscripts)};
    factor.conversions = read.conversions;
  }
  product.output = {op.getDpsInits().front(), *subscriptsOf(op.getIndexingMapsArray().back())};
  return product;
}

SmallVector<unsigned> Product::parallelLoops() const {
  SmallVector<unsigned> loops;
  for (const Subscript &subscript : output.subscripts)
    for (const Term term : subscript)
      if (extents[term.loop] > 1)
        loops.push_back(term.loop);
  return loops;
}

SmallVector<unsigned> Product::reductionLoops(const View &order) const {
  SmallVector<unsigned> loops;
  for (const unsigned loop : llvm::seq<unsigned>(extents.size()))
    if (extents[loop] > 1 && !output.uses(loop))
      loops.push_back(loop);
  std::ranges::stable_sort(loops, {}, [&](unsigned loop) { return dimOf(order, loop); });
  return loops;
}

void Product::simplify(bool onlyReductions) {
  for (View *view : std::array<View *, 3>{&factors[0], &factors[1], &output}) {
    for (Subscript &subscript : view->subscripts)
      llvm::erase_if(subscript, [&](Term term) { return extents[term.loop] == 1; });
    while (view->shape.size() > 1 && view->shape.back() == 1 && canFlatten(view->array))
      view->collapse(view->shape.size() - 1);
  }
  for (const SmallVector<unsigned> &loops :
       {reductionLoops(factors[0]), onlyReductions ? SmallVector<unsigned>() : parallelLoops()})
    for (const auto &[outer, inner] : llvm::zip(loops, llvm::drop_begin(loops, !loops.empty()))) {
      Product joined = *this;
      if (llvm::all_of(std::array<View *, 3>{&joined.factors[0], &joined.factors[1], &joined.output},
                       [&](View *view) { return joinLoops(*view, outer, inner, extents[inner]); })) {
        joined.extents[inner] *= std::exchange(joined.extents[outer], 1);
        *this = std::move(joined);
      }
    }
}

Kind kindOf(Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op)) {
    if (generic.getNumReductionLoops() == 0 || !readBody(generic))
      return Kind::None;
    const auto picksLoops = [](AffineMap map) {
      return map.isProjectedPermutation(/*allowZeroInResults=*/true);
    };
    return llvm::all_of(generic.getIndexingMapsArray(), picksLoops) ? Kind::Matmul : Kind::Convolution;
  }
  if (isa<linalg::ContractionOpInterface, linalg::QuantizedMatmulOp, linalg::QuantizedBatchMatmulOp,
          linalg::BatchMmt4DOp>(op))
    return Kind::Matmul;
  return isa<linalg::ConvolutionOpInterface>(op) && !op->getName().stripDialect().starts_with("pooling_")
             ? Kind::Convolution
             : Kind::None;
}

} // namespace loupe::passes::products

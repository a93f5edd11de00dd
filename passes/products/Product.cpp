#include "passes/products/Product.h"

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

} // namespace

llvm::Expected<LoopNest> readProduct(Operation *site) {
  if (llvm::Error error = checkOperands(site))
    return error;
  auto op = cast<linalg::LinalgOp>(site);
  const std::optional<std::array<BodyFactor, 2>> body = readBody(op);
  if (!body)
    return llvm::createStringError("its body is not a plain sum of products");
  if (!writesEachElementOnce(op))
    return llvm::createStringError("its parallel loops are not the dimensions of its output");

  LoopNest product{op.getStaticLoopRanges()};
  double multiplications = 1;
  for (const int64_t extent : product.extents)
    multiplications *= static_cast<double>(extent);
  if (multiplications > mostMultiplications)
    return llvm::createStringError("it has more than 10^16 multiplications");
  for (const BodyFactor &read : *body) {
    std::optional<Subscripts> subscripts = subscriptsOf(op.getMatchingIndexingMap(read.operand));
    if (!subscripts)
      return llvm::createStringError("an index is not a sum of different loops with positive strides");
    product.inputs.emplace_back(read.operand->get(), std::move(*subscripts)).conversions = read.conversions;
  }
  product.addTo({op.getDpsInits().front(), *subscriptsOf(op.getIndexingMapsArray().back())});
  return product;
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

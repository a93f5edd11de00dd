#include "passes/groups/Elementwise.h"

#include <mlir/Dialect/Tosa/IR/TosaOps.h>
#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace loupe::passes {
namespace {

bool isScalar(Type type) { return type.isIntOrIndexOrFloat(); }

bool isStaticTensorOrScalar(Type type) {
  const auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor.hasStaticShape() && tensor.getNumElements() > 0 && !tensor.getEncoding() &&
                      isScalar(tensor.getElementType())
                : isScalar(type);
}

bool isScalarFunction(Operation &op) {
  return op.getNumResults() == 1 && isScalar(op.getResult(0).getType()) &&
         (isa<arith::ConstantOp>(op) ||
          ((op.hasTrait<OpTrait::Elementwise>() || isa<tosa::ApplyScaleOp>(op)) && isMemoryEffectFree(&op) &&
           llvm::all_of(op.getOperandTypes(), isScalar)));
}

} // namespace

Subscripts Elementwise::Operand::at(const Subscripts &result) const {
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr index) {
    const auto dim = dyn_cast<AffineDimExpr>(index);
    return dim ? result[dim.getPosition()] : Subscript();
  });
}

std::optional<Elementwise> Elementwise::read(Operation *site) {
  Elementwise layer;
  if (site && isTosa(site) && !site->hasTrait<OpTrait::ConstantLike>())
    site = (layer.lowered = LoweredTosa::of(site)) ? layer.lowered->last() : nullptr;
  auto op = dyn_cast_if_present<linalg::LinalgOp>(site);
  if (!op || op->getNumResults() != 1 || op.getNumReductionLoops() > 0 ||
      !llvm::all_of(op->getOperandTypes(), isStaticTensorOrScalar) ||
      !llvm::all_of(op.getBlock()->without_terminator(), isScalarFunction))
    return std::nullopt;
  const AffineMap toResult = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (!toResult.isPermutation())
    return std::nullopt;
  layer.body = op.getBlock();
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    const AffineMap map = op.getMatchingIndexingMap(operand);
    const BlockArgument argument = op.getMatchingBlockArgument(operand);
    const Value value = layer.lowered ? layer.lowered->original(operand->get()) : operand->get();
    if (argument.use_empty())
      continue;
    if (!map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
        (layer.lowered && layer.lowered->holds(value) && !matchPattern(value, m_Constant())))
      return std::nullopt;
    layer.operands.push_back({value, argument, map.compose(inversePermutation(toResult))});
  }
  // A body may also use what the lowering computed ahead of it.
  for (Operation &inner : *layer.body)
    for (Value operand : inner.getOperands())
      if (layer.lowered && operand.getParentBlock() != layer.body && !matchPattern(operand, m_Constant()))
        return std::nullopt;
  return layer;
}

const Elementwise::Operand *Elementwise::moved() const {
  return operands.size() == 1 && body->getTerminator()->getOperand(0) == operands.front().argument
             ? &operands.front()
             : nullptr;
}

unsigned Elementwise::appendTo(Expression &expression, function_ref<unsigned(const Operand &)> nodeOf) const {
  DenseMap<Value, unsigned> numbers;
  for (const Operand &operand : operands)
    numbers[operand.argument] = nodeOf(operand);
  const auto numberOf = [&](Value value) {
    return numbers.contains(value) ? numbers.at(value) : numbers[value] = expression.add(nodeOfScalar(value));
  };
  for (Operation &op : body->without_terminator())
    if (!op.hasTrait<OpTrait::ConstantLike>()) {
      const unsigned number = expression.add(
          {op.getResult(0).getType(), &op, llvm::map_to_vector<3>(op.getOperands(), numberOf)});
      numbers[op.getResult(0)] = number;
    }
  return numberOf(body->getTerminator()->getOperand(0));
}

Expression::Node nodeOfScalar(Value scalar) {
  Attribute number;
  if (matchPattern(scalar, m_Constant(&number)) && isa<FloatAttr, IntegerAttr>(number))
    return {.type = scalar.getType(), .constant = cast<TypedAttr>(number)};
  return {.type = scalar.getType(), .scalar = scalar};
}

bool isRearrangement(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic)
    return isa<linalg::TransposeOp, linalg::BroadcastOp, tosa::TransposeOp>(op);
  Block &body = *generic.getBody();
  return generic.getNumDpsInputs() == 1 && generic.getNumDpsInits() == 1 &&
         generic.getNumReductionLoops() == 0 && isa<ShapedType>(op->getOperand(0).getType()) &&
         llvm::hasSingleElement(body) && body.getTerminator()->getOperand(0) == body.getArgument(0) &&
         generic.getIndexingMapsArray().front().isProjectedPermutation(/*allowZeroInResults=*/true) &&
         generic.getIndexingMapsArray().back().isPermutation();
}

} // namespace loupe::passes

#include "analysis/check/Overflow.h"

#include "analysis/check/Guards.h"
#include "analysis/check/Hooks.h"

#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

Value widened(ImplicitLocOpBuilder &builder, Value value, Type wide, bool isSigned) {
  if (getElementTypeOrSelf(value).isIndex())
    return isSigned ? Value(arith::IndexCastOp::create(builder, wide, value))
                    : arith::IndexCastUIOp::create(builder, wide, value);
  return isSigned ? Value(arith::ExtSIOp::create(builder, wide, value))
                  : arith::ExtUIOp::create(builder, wide, value);
}

/// Whether the op, done in twice the width, gives another number.
Value overflows(ImplicitLocOpBuilder &builder, Operation *op, bool isSigned) {
  const Type element = getElementTypeOrSelf(op->getOperand(0));
  const Type scalar = builder.getIntegerType(2 * (element.isIndex() ? 64 : element.getIntOrFloatBitWidth()));
  auto vector = dyn_cast<VectorType>(op->getResult(0).getType());
  const Type wide = vector ? vector.clone(scalar) : scalar;
  const auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value it) { return widened(builder, it, wide, isSigned); });
  const Value exact =
      isa<arith::TruncIOp>(op)
          ? operands.front()
          : builder.create(builder.getLoc(), op->getName().getIdentifier(), operands, wide)->getResult(0);
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, exact,
                               widened(builder, op->getResult(0), wide, isSigned));
}

} // namespace

bool junkOnOverflow(arith::ArithIntegerOverflowFlagsInterface op) {
  Value result = op->getResult(0);
  auto vector = dyn_cast<VectorType>(result.getType());
  const Type operand = getElementTypeOrSelf(op->getOperand(0));
  if (isa<TensorType>(result.getType()) || (vector && vector.getRank() == 0) ||
      (!operand.isIndex() && operand.getIntOrFloatBitWidth() > 64))
    return false;
  const SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
  ImplicitLocOpBuilder builder(op.getLoc(), op.getContext());
  builder.setInsertionPointAfter(op);
  Value broken = overflows(builder, op, op.hasNoSignedWrap());
  if (op.hasNoSignedWrap() && op.hasNoUnsignedWrap())
    broken = arith::OrIOp::create(builder, broken, overflows(builder, op, false));
  Value junk = createJunk(builder, op.getLoc(), getElementTypeOrSelf(result)), any = broken;
  if (vector) {
    junk = vector::BroadcastOp::create(builder, vector, junk);
    any = vector::ShapeCastOp::create(builder, VectorType::get(vector.getNumElements(), builder.getI1Type()),
                                      broken);
    any = vector::ReductionOp::create(builder, vector::CombiningKind::OR, any);
  }
  callHook(builder, op.getLoc(), hooks::poison, {arith::ExtUIOp::create(builder, builder.getI64Type(), any)});
  const Value guarded = arith::SelectOp::create(builder, broken, junk, result);
  for (OpOperand *use : uses)
    use->set(guarded);
  return true;
}

} // namespace loupe::analysis::check

#include "analysis/check/instrument/Overflow.h"

#include "analysis/check/instrument/Guards.h"

#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

unsigned widthOf(Type integer) { return integer.isIndex() ? 64 : integer.getIntOrFloatBitWidth(); }

Value widened(ImplicitLocOpBuilder &builder, Value value, Type wide, bool isSigned) {
  if (getElementTypeOrSelf(value).isIndex())
    return isSigned ? Value(arith::IndexCastOp::create(builder, wide, value))
                    : arith::IndexCastUIOp::create(builder, wide, value);
  return isSigned ? Value(arith::ExtSIOp::create(builder, wide, value))
                  : arith::ExtUIOp::create(builder, wide, value);
}

/// Whether the op, done in twice the width, gives another number.
Value overflows(ImplicitLocOpBuilder &builder, Operation *op, bool isSigned) {
  const Type scalar = builder.getIntegerType(2 * widthOf(getElementTypeOrSelf(op->getOperand(0))));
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

bool promisesNoOverflow(Operation *op) {
  auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  return flagged && (flagged.hasNoSignedWrap() || flagged.hasNoUnsignedWrap());
}

void spellOutFlaggedTensorOps(Operation *module) {
  SmallVector<Operation *> ops;
  module->walk([&](Operation *op) {
    if (promisesNoOverflow(op) && isa<TensorType>(op->getResult(0).getType()))
      ops.push_back(op);
  });
  RewritePatternSet patterns(module->getContext());
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(GreedyRewriteStrictness::ExistingOps).enableFolding(false));
}

bool poisonOnOverflow(arith::ArithIntegerOverflowFlagsInterface op) {
  Value result = op->getResult(0);
  auto vector = dyn_cast<VectorType>(result.getType());
  if (isa<TensorType>(result.getType()) || widthOf(getElementTypeOrSelf(op->getOperand(0))) > 64)
    return false;
  const SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
  ImplicitLocOpBuilder builder(op.getLoc(), op.getContext());
  builder.setInsertionPointAfter(op);
  Value broken = overflows(builder, op, op.hasNoSignedWrap());
  if (op.hasNoSignedWrap() && op.hasNoUnsignedWrap())
    broken = arith::OrIOp::create(builder, broken, overflows(builder, op, false));
  // No pass can tell that this is out of range, so none can use that.
  const Type element = getElementTypeOrSelf(result);
  const Value topBit = arith::ConstantOp::create(
      builder, builder.getIntegerAttr(element, APInt::getSignMask(widthOf(element))));
  Value tooFar = arith::OrIOp::create(builder, createJunk(builder, op.getLoc(), element), topBit);
  if (vector)
    tooFar = vector::BroadcastOp::create(builder, vector, tooFar);
  const Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(result.getType()));
  const Value guarded =
      arith::ShLIOp::create(builder, result, arith::SelectOp::create(builder, broken, tooFar, zero));
  for (OpOperand *use : uses)
    use->set(guarded);
  return true;
}

} // namespace loupe::analysis::check

#include "analysis/lowering/AsWritten.h"

#include "analysis/lowering/Lowering.h"

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// A barrier is a cast that takes its value twice. It has no effect, takes any type, and has no fold.
bool isBarrier(UnrealizedConversionCastOp cast) {
  return cast.getNumOperands() == 2 && cast.getNumResults() == 1 && cast.getOperand(0) == cast.getOperand(1);
}

bool isOfDialect(Operation *op, ArrayRef<StringRef> names) {
  return llvm::is_contained(names, op->getName().getDialectNamespace());
}

/// Whether a fold could use the op that defines the operand, and the lowering can do without it.
bool invitesFold(OpOperand &operand) {
  Operation *user = operand.getOwner(), *source = operand.get().getDefiningOp();
  const Type type = operand.get().getType();
  if (!source || isa<UnrealizedConversionCastOp>(source))
    return false;
  // The verifier of a named linalg op matches its body.
  if (auto holder = dyn_cast<linalg::LinalgOp>(user->getParentOp());
      holder && !isa<linalg::GenericOp, linalg::MapOp, linalg::ReduceOp>(holder))
    return false;
  // TOSA's shifts, zero points and paddings have to stay constants.
  if (isOfDialect(user, {"tosa"}))
    return isa<TensorType>(type) &&
           (operand.getOperandNumber() == 0 ||
            (operand.getOperandNumber() == 1 && user->hasTrait<OpTrait::SameOperandsAndResultRank>()) ||
            user->getName().getStringRef() == "tosa.select" ||
            (operand.getOperandNumber() == 1 && user->getName().getStringRef() == "tosa.mul"));
  if (isa<ViewLikeOpInterface>(user))
    return isa<MemRefType>(type) && isa<ViewLikeOpInterface>(source);
  if (isOfDialect(user, {"vector"}))
    return isa<VectorType>(type) && user->getNumResults() > 0 &&
           !isa<vector::MaskOp, VectorTransferOpInterface>(user) && !isa<VectorTransferOpInterface>(source);
  return isOfDialect(user, {"arith", "complex", "index", "math"}) &&
         !isa<VectorTransferOpInterface, vector::LoadOp>(source);
}

} // namespace

void blockFolding(ModuleOp module, bool ofIntegers) {
  module.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands()) {
      const Value value = operand.get();
      if (!invitesFold(operand) ||
          (!ofIntegers && (value.getType().isIntOrIndex() || isa<MemRefType>(value.getType()))))
        continue;
      // A mask holds exactly one op.
      OpBuilder builder(isa<vector::MaskOp>(op->getParentOp()) ? op->getParentOp() : op);
      operand.set(
          UnrealizedConversionCastOp::create(builder, op->getLoc(), value.getType(), ValueRange{value, value})
              .getResult(0));
    }
  });
}

bool removeFoldBarriers(ModuleOp module, bool onlyTensors) {
  bool found = false;
  module.walk([&](UnrealizedConversionCastOp cast) {
    if (!isBarrier(cast) || (onlyTensors && !isa<TensorType>(cast.getType(0))))
      return;
    found = true;
    // Shape inference may have refined the operand's type.
    OpBuilder builder(cast);
    cast.getResult(0).replaceAllUsesWith(
        cast.getType(0) == cast.getOperand(0).getType()
            ? cast.getOperand(0)
            : tensor::CastOp::create(builder, cast.getLoc(), cast.getType(0), cast.getOperand(0)));
    cast.erase();
  });
  return found;
}

llvm::Error lowerKeepingWrittenFlags(ModuleOp module) {
  DenseSet<Location> written;
  module.walk([&](arith::ArithIntegerOverflowFlagsInterface op) {
    if (op.hasNoSignedWrap() || op.hasNoUnsignedWrap())
      written.insert(op.getLoc());
  });
  if (llvm::Error error = lowerToLlvmDialect(module))
    return error;
  module.walk([&](LLVM::IntegerOverflowFlagsInterface op) {
    if (!written.contains(op.getLoc()))
      op.setOverflowFlags(LLVM::IntegerOverflowFlags::none);
  });
  return llvm::Error::success();
}

void interleaveSums(ModuleOp module) {
  constexpr int64_t leastTrips = 1 << 20, leastRow = 4;
  SmallVector<linalg::LinalgOp> reductions;
  module.walk([&](linalg::LinalgOp op) {
    if (op.hasPureTensorSemantics() && !op.hasDynamicShape() && op.getNumReductionLoops() > 0 &&
        isMemoryEffectFree(op) && llvm::product_of(op.getStaticLoopRanges()) >= leastTrips)
      reductions.push_back(op);
  });
  IRRewriter rewriter(module.getContext());
  for (linalg::LinalgOp op : reductions) {
    SmallVector<unsigned> order, summed;
    op.getParallelDims(order);
    op.getReductionDims(summed);
    if (order.empty() || op.getStaticLoopRanges()[order.back()] < leastRow ||
        !op.getIndexingMapsArray().back().isProjectedPermutation() ||
        op.getIndexingMapsArray().back().getNumResults() != order.size())
      continue;
    order.insert(order.end() - 1, summed.begin(), summed.end());
    rewriter.setInsertionPoint(op);
    const FailureOr<linalg::GenericOp> generic =
        isa<linalg::GenericOp>(op) ? cast<linalg::GenericOp>(*op) : linalg::generalizeNamedOp(rewriter, op);
    if (succeeded(generic))
      std::ignore = linalg::interchangeGenericOp(rewriter, *generic, order);
  }
}

} // namespace loupe::analysis

#include "analysis/lowering/AsWritten.h"

#include "analysis/lowering/Lowering.h"

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>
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

Value transposed(OpBuilder &builder, Value tensor, ArrayRef<int64_t> order) {
  const auto type = cast<RankedTensorType>(tensor.getType());
  const Value empty = tensor::EmptyOp::create(
      builder, tensor.getLoc(), applyPermutation(type.getShape(), order), type.getElementType());
  return linalg::TransposeOp::create(builder, tensor.getLoc(), tensor, empty, order)->getResult(0);
}

/// Transposes the operands, so that the elements which this loop visits are adjacent.
void makeContiguous(OpBuilder &builder, linalg::GenericOp op, unsigned loop) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (auto [operand, map] : llvm::zip_equal(op->getOpOperands(), maps)) {
    const std::optional<unsigned> place = map.getResultPosition(builder.getAffineDimExpr(loop));
    if (!place || *place + 1 == map.getNumResults())
      continue;
    SmallVector<int64_t> order = llvm::to_vector(llvm::seq<int64_t>(map.getNumResults()));
    std::rotate(order.begin() + *place, order.begin() + *place + 1, order.end());
    map = AffineMap::getPermutationMap(order, op.getContext()).compose(map);
    builder.setInsertionPoint(op);
    operand.set(transposed(builder, operand.get(), order));
    if (!op.isDpsInit(&operand))
      continue;
    Value result = op.getTiedOpResult(&operand);
    result.setType(operand.get().getType());
    builder.setInsertionPointAfter(op);
    const Value back = transposed(builder, result, invertPermutationVector(order));
    result.replaceAllUsesExcept(back, back.getDefiningOp());
  }
  op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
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
  module.getContext()->loadDialect<tensor::TensorDialect>();
  IRRewriter rewriter(module.getContext());
  for (linalg::LinalgOp op : reductions) {
    SmallVector<unsigned> order, summed;
    op.getParallelDims(order);
    op.getReductionDims(summed);
    const SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    if (order.empty() || !maps.back().isProjectedPermutation() || maps.back().getNumResults() != order.size())
      continue;
    // A loop that moves a window has no row of its own in the input. Of equal rows, the last is contiguous.
    const auto rowOf = [&](unsigned loop) {
      const bool movesWindow = llvm::any_of(maps, [&](AffineMap map) {
        return map.isFunctionOfDim(loop) && !map.getResultPosition(rewriter.getAffineDimExpr(loop));
      });
      return std::pair(movesWindow ? std::min(op.getStaticLoopRanges()[loop], leastRow)
                                   : op.getStaticLoopRanges()[loop],
                       loop);
    };
    const unsigned row = std::ranges::max(order, {}, rowOf);
    if (rowOf(row).first < leastRow)
      continue;
    llvm::erase(order, row);
    order.append(summed);
    order.push_back(row);
    rewriter.setInsertionPoint(op);
    FailureOr<linalg::GenericOp> generic =
        isa<linalg::GenericOp>(op) ? cast<linalg::GenericOp>(*op) : linalg::generalizeNamedOp(rewriter, op);
    if (failed(generic))
      continue;
    makeContiguous(rewriter, *generic, row);
    std::ignore = linalg::interchangeGenericOp(rewriter, *generic, order);
  }
}

} // namespace loupe::analysis

#include "analysis/check/instrument/Guards.h"

#include "analysis/check/inputs/Signature.h"
#include "analysis/check/instrument/Hooks.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Affine/Utils.h>
#include <mlir/Dialect/Arith/Utils/Utils.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Complex/IR/Complex.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/Interfaces/RuntimeVerifiableOpInterface.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

constexpr StringLiteral outOfBounds = "goes out of bounds";

std::string faultAt(Operation *op, const Twine &what) {
  std::string text = (what + " in '" + op->getName().getStringRef() + "'").str();
  if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>(); place && place.getLine())
    text += " on line " + std::to_string(place.getLine());
  return text;
}

bool hasConstantBounds(LoopLikeOpInterface loop) {
  const auto lower = loop.getLoopLowerBounds(), upper = loop.getLoopUpperBounds();
  return lower && upper && getConstantIntValues(*lower) && getConstantIntValues(*upper);
}

class GuardWriter {
public:
  GuardWriter(ModuleOp module, bool countForLoops)
      : module(module), builder(module.getContext()), countForLoops(countForLoops) {}

  Guards run() {
    SmallVector<Operation *> ops;
    module.getBody()->walk([&](Operation *op) { ops.push_back(op); });
    freesBuffers = llvm::any_of(ops, llvm::IsaPred<memref::DeallocOp>);
    for (Operation *op : ops) {
      // A mask holds exactly one op, and a global's initializer only constants.
      if (isa<vector::MaskOp, LLVM::GlobalOp>(op->getParentOp()))
        continue;
      current = op;
      countSteps();
      builder.setInsertionPoint(op);
      guardOperands();
      defineResult();
    }
    module.walk([&](cf::AssertOp assertion) { turnIntoFault(assertion); });
    return std::move(guards);
  }

private:
  Location here() const { return current->getLoc(); }

  void countSteps() {
    auto loop = dyn_cast<LoopLikeOpInterface>(current);
    const bool mayNotEnd = isa<scf::WhileOp>(current) || (countForLoops && loop && !hasConstantBounds(loop));
    for (Region &region : current->getRegions())
      for (Block &block : region)
        if (!block.isEntryBlock() || (mayNotEnd && region.getRegionNumber() == 0)) {
          builder.setInsertionPointToStart(&block);
          callHook(builder, here(), hooks::step);
        }
  }

  void guardOperands() {
    llvm::TypeSwitch<Operation *>(current)
        .Case<memref::LoadOp, memref::StoreOp>(
            [&](auto op) { requireInside(op.getMemRef(), op.getIndices()); })
        .Case([&](tensor::ExtractOp op) { requireInside(op.getTensor(), op.getIndices()); })
        .Case([&](tensor::InsertOp op) { requireInside(op.getDest(), op.getIndices()); })
        .Case<affine::AffineLoadOp, affine::AffineStoreOp>([&](auto op) {
          if (auto indices = affine::expandAffineMap(builder, here(), op.getAffineMap(), op.getMapOperands()))
            requireInside(op.getMemRef(), *indices);
        })
        .Case([&](vector::StoreOp op) { requireInside(op.getBase(), op.getIndices()); })
        .Case([&](VectorTransferOpInterface op) { guardTransfer(op); })
        .Case([&](affine::AffineApplyOp op) { guardDivisors(op); })
        .Case([&](affine::AffineDelinearizeIndexOp op) { requirePositive(op.getDynamicBasis(), "basis"); })
        .Case([&](affine::AffineLinearizeIndexOp op) { guardLinearize(op); })
        .Case([&](cf::AssertOp op) { op.setMsg(faultAt(op, "fails (" + op.getMsg().take_front(200) + ")")); })
        .Case([&](scf::ForOp op) { requirePositive(op.getStep(), "step"); })
        .Case([&](memref::DeallocOp op) { release(op.getMemref()); })
        .Case([&](memref::AssumeAlignmentOp op) { op.replaceAllUsesWith(op.getMemref()); })
        .Case([&](RuntimeVerifiableOpInterface op) { addMlirsChecks(op); });
  }

  void addMlirsChecks(RuntimeVerifiableOpInterface op) {
    // The verifier has seen to static ones.
    if (auto structured = dyn_cast<linalg::LinalgOp>(current); structured && !structured.hasDynamicShape())
      return;
    op.generateRuntimeVerification(builder, here(), [&](Operation *, StringRef cause) {
      return faultAt(current, "fails a check (" + cause + ")");
    });
  }

  void guardTransfer(VectorTransferOpInterface op) {
    if (op.getMask() || op.getVectorType().isScalable() ||
        isa<VectorType>(op.getShapedType().getElementType()))
      return;
    Sizes extents(op.getIndices().size(), 1);
    for (auto [lane, result] : llvm::enumerate(op.getPermutationMap().getResults()))
      if (auto dimension = dyn_cast<AffineDimExpr>(result)) {
        // A transfer that may run off its source may touch nothing at all.
        if (!op.isDimInBounds(lane))
          return;
        extents[dimension.getPosition()] = op.getVectorType().getDimSize(lane);
      }
    requireInside(op.getBase(), op.getIndices(), extents);
  }

  void guardDivisors(affine::AffineApplyOp op) {
    const AffineMap map = op.getAffineMap();
    map.getResult(0).walk([&](AffineExpr part) {
      auto binary = dyn_cast<AffineBinaryOpExpr>(part);
      if (binary && part.getKind() != AffineExprKind::Add && part.getKind() != AffineExprKind::Mul)
        if (auto symbol = dyn_cast<AffineSymbolExpr>(binary.getRHS()))
          requirePositive(op.getOperand(map.getNumDims() + symbol.getPosition()), "divisor");
    });
  }

  void guardLinearize(affine::AffineLinearizeIndexOp op) {
    requirePositive(op.getDynamicBasis(), "basis");
    if (!op.getDisjoint() || op.getMultiIndex().empty())
      return;
    // The outermost index may be negative.
    const SmallVector<OpFoldResult> basis = op.getPaddedBasis();
    for (auto [index, bound] : llvm::zip(op.getMultiIndex().drop_front(), ArrayRef(basis).drop_front()))
      requireBelow(index, bound, 1, "has an index outside its disjoint basis");
    if (op.hasOuterBound()) {
      const OpFoldResult bound = op.getMixedBasis().front();
      noteSafe(op.getMultiIndex().front(), {-8, getConstantIntValue(bound).value_or(2) - 1});
      require(arith::CmpIPredicate::slt, op.getMultiIndex().front(),
              getValueOrCreateConstantIndexOp(builder, here(), bound),
              "has an index outside its disjoint basis");
    }
  }

  void requireInside(Value shaped, ValueRange indices, ArrayRef<int64_t> extents = {}) {
    for (auto [dimension, index] : llvm::enumerate(indices)) {
      const OpFoldResult size = isa<TensorType>(shaped.getType())
                                    ? tensor::getMixedSize(builder, here(), shaped, dimension)
                                    : memref::getMixedSize(builder, here(), shaped, dimension);
      requireBelow(index, size, extents.empty() ? 1 : extents[dimension], outOfBounds);
    }
  }

  /// `extent` elements from `index` on lie in [0, `bound`).
  void requireBelow(Value index, OpFoldResult bound, int64_t extent, StringRef what) {
    const std::optional<int64_t> known = getConstantIntValue(bound);
    noteSafe(index, {0, known ? *known - extent : 1});
    const Value size = getValueOrCreateConstantIndexOp(builder, here(), bound);
    require(arith::CmpIPredicate::ult, index, size, what);
    if (extent > 1) {
      const Value length = arith::ConstantIndexOp::create(builder, here(), extent);
      require(arith::CmpIPredicate::ule, builder.createOrFold<arith::AddIOp>(here(), index, length), size,
              what);
    }
  }

  void requirePositive(ValueRange values, StringRef noun) {
    for (Value value : values) {
      if (getConstantIntValue(value).value_or(0) > 0)
        continue;
      noteSafe(value, {2, 9});
      const Value zero = arith::ConstantOp::create(builder, here(), builder.getZeroAttr(value.getType()));
      require(arith::CmpIPredicate::sgt, value, zero, "has a " + noun + " that is not positive");
    }
  }

  void require(arith::CmpIPredicate predicate, Value left, Value right, const Twine &what) {
    const Value holds = builder.createOrFold<arith::CmpIOp>(here(), predicate, left, right);
    cf::AssertOp::create(builder, here(), holds, faultAt(current, what));
  }

  /// Passes `safe` on to the argument that `value` is, or is an element of.
  void noteSafe(Value value, Interval safe) {
    while (isa_and_nonnull<arith::IndexCastOp, vector::ExtractOp, vector::ToElementsOp, vector::BroadcastOp,
                           vector::ShapeCastOp, tensor::ExtractOp, memref::LoadOp>(value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    auto argument = dyn_cast<BlockArgument>(value);
    if (!argument || !argument.getOwner()->isEntryBlock() ||
        argument.getOwner()->getParentOp() != &module.getBody()->front())
      return;
    Interval &known = guards.safeValues.try_emplace(argument.getArgNumber(), safe).first->second;
    known.low = std::max(known.low, safe.low);
    known.high = std::max(known.low, std::min(known.high, safe.high));
  }

  Value addFault(StringRef text) {
    guards.faults.push_back(text.str());
    return arith::ConstantIntOp::create(builder, here(), std::ssize(guards.faults) - 1, 64);
  }

  Value addressOf(Value memory) {
    const Value address = memref::ExtractAlignedPointerAsIndexOp::create(builder, here(), memory);
    return arith::IndexCastOp::create(builder, here(), builder.getI64Type(), address);
  }

  /// The lowering may drop a `dealloc`, and a later read or a second `dealloc` must still show.
  void release(Value memory) {
    callHook(builder, here(), hooks::release,
             {addressOf(memory), addFault(faultAt(current, "frees a buffer twice"))});
    auto type = dyn_cast<MemRefType>(memory.getType());
    if (type && elementOf(type.getElementType()))
      linalg::FillOp::create(builder, here(), createJunk(builder, here(), type.getElementType()), memory);
  }

  /// Done before bufferization, which may leave an earlier op's values in a `tensor.empty`.
  void defineResult() {
    if (auto shuffle = dyn_cast<vector::ShuffleOp>(current))
      return defineLanes(shuffle);
    auto allocation = dyn_cast<bufferization::AllocTensorOp>(current);
    if (!isa<tensor::EmptyOp, memref::AllocOp, memref::AllocaOp, ub::PoisonOp>(current) &&
        (!allocation || allocation.getCopy()))
      return;
    Value undefined = current->getResult(0);
    // Hoisted out of a loop, it is the same buffer in each trip.
    if (builder.setInsertionPointAfter(current); isa<memref::AllocOp>(current) && freesBuffers)
      callHook(builder, here(), hooks::acquire, addressOf(undefined));
    const Type type = undefined.getType();
    if (!elementOf(getElementTypeOrSelf(type)))
      return;
    builder.setInsertionPointAfter(current);
    Value junk = createJunk(builder, here(), getElementTypeOrSelf(type));
    if (isa<RankedTensorType, MemRefType>(type)) {
      auto fill = linalg::FillOp::create(builder, here(), junk, undefined);
      if (isa<TensorType>(type))
        undefined.replaceAllUsesExcept(fill.getResult(0), fill);
    } else if (isa<VectorType>(type)) {
      undefined.replaceAllUsesWith(vector::BroadcastOp::create(builder, here(), type, junk));
    } else if (junk.getType() == type) {
      undefined.replaceAllUsesWith(junk);
    }
  }

  /// A mask's -1 gives poison, where the chosen instructions would often give the right value.
  void defineLanes(vector::ShuffleOp shuffle) {
    const VectorType type = shuffle.getResultVectorType();
    if (!llvm::is_contained(shuffle.getMask(), vector::ShuffleOp::kPoisonIndex) ||
        !elementOf(type.getElementType()))
      return;
    SmallVector<int64_t> mask;
    for (auto [lane, source] : llvm::enumerate(shuffle.getMask()))
      mask.push_back(source == vector::ShuffleOp::kPoisonIndex ? type.getDimSize(0)
                                                               : static_cast<int64_t>(lane));
    builder.setInsertionPointAfter(shuffle);
    const Value junk = vector::BroadcastOp::create(builder, here(), type,
                                                   createJunk(builder, here(), type.getElementType()));
    auto defined = vector::ShuffleOp::create(builder, here(), shuffle, junk, mask);
    shuffle.getResult().replaceAllUsesExcept(defined, defined);
  }

  void turnIntoFault(cf::AssertOp assertion) {
    if (getConstantIntValue(assertion.getArg()).value_or(0) == 0) {
      builder.setInsertionPoint(current = assertion);
      auto branch = scf::IfOp::create(builder, here(), assertion.getArg(), /*withElseRegion=*/true);
      builder.setInsertionPointToStart(branch.elseBlock());
      callHook(builder, here(), hooks::fail, addFault(assertion.getMsg()));
    }
    assertion.erase();
  }

  ModuleOp module;
  OpBuilder builder;
  bool countForLoops;
  bool freesBuffers = false;
  Operation *current = nullptr;
  Guards guards;
};

} // namespace

Guards addGuards(ModuleOp module, bool countForLoops) {
  module.getContext()
      ->loadDialect<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect, linalg::LinalgDialect,
                    LLVM::LLVMDialect, memref::MemRefDialect, scf::SCFDialect, ub::UBDialect,
                    vector::VectorDialect>();
  return GuardWriter(module, countForLoops).run();
}

Value callHook(OpBuilder &builder, Location location, StringRef name, ValueRange operands, Type resultType) {
  auto module = builder.getBlock()->getParentOp()->getParentOfType<ModuleOp>();
  const TypeRange results = resultType ? TypeRange(ArrayRef(resultType)) : TypeRange();
  if (!module.lookupSymbol(name)) {
    auto atEnd = OpBuilder::atBlockEnd(module.getBody());
    func::FuncOp::create(atEnd, module.getLoc(), name, builder.getFunctionType(operands, results))
        .setPrivate();
  }
  auto call = func::CallOp::create(builder, location, name, results, operands);
  return resultType ? call.getResult(0) : Value();
}

Value createJunk(OpBuilder &builder, Location location, Type type) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    type.getContext()->loadDialect<complex::ComplexDialect>();
    const Value part = createJunk(builder, location, complex.getElementType());
    return complex::CreateOp::create(builder, location, type, part, part);
  }
  if (type.isFloat()) {
    const Value junk = callHook(builder, location, hooks::junkFloat, {}, builder.getF32Type());
    return convertScalarToDtype(builder, location, junk, type, /*isUnsignedCast=*/false);
  }
  const Type signless = type.isIndex() ? type : builder.getIntegerType(type.getIntOrFloatBitWidth());
  Value junk = callHook(builder, location, hooks::junkInteger, {}, builder.getI64Type());
  junk = getValueOrCreateCastToIndexLike(builder, location, signless, junk);
  if (signless == type)
    return junk;
  return UnrealizedConversionCastOp::create(builder, location, type, junk).getResult(0);
}

} // namespace loupe::analysis::check

#include "passes/groups/Tosa.h"

#include "passes/emit/DeadOps.h"
#include "passes/emit/Provenance.h"

#include <mlir/Conversion/TosaToLinalg/TosaToLinalg.h>
#include <mlir/Conversion/TosaToTensor/TosaToTensor.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/Tosa/IR/TosaOps.h>
#include <mlir/Transforms/DialectConversion.h>

using namespace mlir;

namespace loupe::passes {
namespace {

bool isStaticTensorOrShape(Type type) {
  const auto tensor = dyn_cast<TensorType>(type);
  return !tensor || (tensor.hasStaticShape() && !tensor.getElementType().isUnsignedInteger() &&
                     tensor.getElementType().isIntOrFloat());
}

} // namespace

bool isTosa(Operation *op) { return isa_and_present<tosa::TosaDialect>(op->getDialect()); }

/// The lowering needs the constants, and the choice of a kernel needs the transposes.
Value LoweredTosa::copyOperand(Value value, IRMapping &copies) {
  if (copies.contains(value))
    return copies.lookup(value);
  Operation *source = value.getDefiningOp();
  if (source &&
      (source->hasTrait<OpTrait::ConstantLike>() || isReshape(source) || isa<tosa::TransposeOp>(source))) {
    for (const Value operand : source->getOperands())
      copyOperand(operand, copies);
    OpBuilder::atBlockEnd(&body()).clone(*source, copies);
  } else {
    copies.map(value, body().addArgument(value.getType(), value.getLoc()));
  }
  originals.map(copies.lookup(value), value);
  return copies.lookup(value);
}

std::shared_ptr<const LoweredTosa> LoweredTosa::of(Operation *op) {
  if (op->getNumResults() != 1 || op->getNumRegions() > 0 ||
      !llvm::all_of(op->getOperandTypes(), isStaticTensorOrShape) ||
      !isStaticTensorOrShape(op->getResult(0).getType()))
    return nullptr;
  MLIRContext *context = op->getContext();
  context->loadDialect<arith::ArithDialect, func::FuncDialect, linalg::LinalgDialect, math::MathDialect,
                       tensor::TensorDialect>();
  auto lowered = std::make_shared<LoweredTosa>();
  lowered->module = ModuleOp::create(op->getLoc());
  auto builder = OpBuilder::atBlockEnd(lowered->module->getBody());
  auto function = func::FuncOp::create(builder, op->getLoc(), "lowered", builder.getFunctionType({}, {}));
  Block &body = *function.addEntryBlock();
  IRMapping copies;
  for (const Value operand : op->getOperands())
    lowered->copyOperand(operand, copies);
  function.setType(builder.getFunctionType(body.getArgumentTypes(), op->getResultTypes()));
  builder.setInsertionPointToEnd(&body);
  func::ReturnOp::create(builder, op->getLoc(), builder.clone(*op, copies)->getResults());

  const auto isLowered = [&](Operation *it) {
    return !isTosa(it) || isa<tosa::ApplyScaleOp>(it) || it->hasTrait<OpTrait::ConstantLike>() ||
           lowered->originals.contains(it->getResult(0));
  };
  // An op of unknown legality that no pattern takes just stays, with no diagnostic.
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *it) { return isLowered(it) ? std::optional(true) : std::nullopt; });
  TypeConverter types;
  types.addConversion([](Type type) { return type; });
  RewritePatternSet patterns(context);
  tosa::populateTosaToLinalgNamedConversionPatterns(types, &patterns, {});
  tosa::populateTosaToLinalgConversionPatterns(types, &patterns);
  tosa::populateTosaToTensorConversionPatterns(types, &patterns);
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(applyPartialConversion(function, target, std::move(patterns), config)) ||
      !llvm::all_of(llvm::make_pointer_range(body), isLowered) || !lowered->last())
    return nullptr;
  for (Operation &it : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isOpTriviallyDead(&it) && !lowered->originals.contains(it.getResult(0)))
      it.erase();
  return lowered;
}

Operation *LoweredTosa::find(function_ref<bool(Operation *)> isWanted) const {
  for (Operation &op : body().without_terminator())
    if (!originals.contains(op.getResult(0)) && isWanted(&op))
      return &op;
  return nullptr;
}

Operation *LoweredTosa::replace(RewriterBase &rewriter, Operation *op, Operation *wanted) const {
  IRMapping copies = originals;
  rewriter.setInsertionPoint(op);
  for (Operation &made : body().without_terminator())
    if (!originals.contains(made.getResult(0)))
      rewriter.clone(made, copies);
  const SmallVector<Value> operands = op->getOperands();
  rewriter.replaceOp(op, copies.lookup(body().getTerminator()->getOperand(0)));
  eraseIfDead(rewriter, operands);
  rewriter.setInsertionPoint(copies.lookup(wanted));
  return copies.lookup(wanted);
}

Transform withTosaSites(Transform transform) {
  if (transform.tosaOps.empty())
    return transform;
  const auto linalg = std::make_shared<const Transform>(transform);
  // Calls `ask` with the site as linalg. Where there is none, it gives `otherwise`.
  const auto asLinalg = [linalg](Operation *op, const auto &otherwise,
                                 auto ask) -> std::decay_t<decltype(otherwise)> {
    if (!isTosa(op))
      return ask(op);
    const auto lowered = LoweredTosa::of(op);
    Operation *site = lowered ? lowered->find(linalg->isSite) : nullptr;
    return site ? ask(site) : otherwise;
  };
  transform.isSite = [linalg](Operation *op) {
    return isTosa(op) ? llvm::is_contained(linalg->tosaOps, op->getName().getStringRef())
                      : linalg->isSite(op);
  };
  transform.match = [=](Operation *op, const Settings &settings, Memo &memo) {
    return asLinalg(
        op, Refusal("with these shapes and types, MLIR lowers it to no op that " + linalg->name + " takes"),
        [&](Operation *site) { return linalg->match(site, settings, memo); });
  };
  transform.candidates = [=](Operation *op, const Settings &settings) {
    return asLinalg(op, onlyCandidate(op, settings),
                    [&](Operation *site) { return linalg->candidates(site, settings); });
  };
  if (linalg->advise)
    transform.advise = [=](Operation *op, const Settings &settings) {
      return asLinalg(op, Refusal(), [&](Operation *site) { return linalg->advise(site, settings); });
    };
  transform.apply = [linalg](RewriterBase &rewriter, Operation *op, const Settings &settings, Memo &memo) {
    if (const auto lowered = isTosa(op) ? LoweredTosa::of(op) : nullptr)
      op = lowered->replace(rewriter, op, lowered->find(linalg->isSite));
    return linalg->apply(rewriter, op, settings, memo);
  };
  return transform;
}

} // namespace loupe::passes

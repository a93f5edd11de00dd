// while (condition) { body }   becomes   if (condition) { do { body } while (condition) }
#include "passes/Registry.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/SCF/Transforms/Transforms.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>
#include <mlir/Transforms/RegionUtils.h>

using namespace mlir;

namespace loupe::passes {
namespace {

// The condition is copied, so a loop in it doubles at each level. Rotating keeps the depth, so this bound
// gives the same answer before and after the inner loops are rewritten.
constexpr int deepestLoopInCondition = 3;
constexpr int64_t mostOpsInCondition = 10'000;

bool isDoWhile(scf::WhileOp loop) { return loop.getAfterBody()->without_terminator().empty(); }

Refusal refuseLargeCondition(scf::WhileOp loop) {
  Refusal refusal;
  int64_t ops = 0;
  int depth = 0;
  for (Operation &topLevel : *loop.getBeforeBody()) {
    topLevel.walk([&](Operation *op, const WalkStage &stage) {
      ops += stage.isBeforeAllRegions();
      if (isa<scf::WhileOp>(op))
        depth += stage.isBeforeAllRegions() - stage.isAfterAllRegions();
      if (depth > deepestLoopInCondition)
        refusal = llvm::formatv("its condition holds loops nested more than {0} deep, and each level would "
                                "double the code",
                                deepestLoopInCondition);
      else if (ops > mostOpsInCondition)
        refusal = llvm::formatv("its condition, which would be copied, holds more than {0:N} ops",
                                mostOpsInCondition);
      return refusal ? WalkResult::interrupt() : WalkResult::advance();
    });
    if (refusal)
      break;
  }
  return refusal;
}

Refusal matchWhile(Operation *op, const Settings &settings, Memo &) {
  auto loop = cast<scf::WhileOp>(op);
  if (isDoWhile(loop) && !settings.flag("force"))
    return "the loop is already in do-while form; force=true wraps it all the same";
  return refuseLargeCondition(loop);
}

/// For each value that the condition forwards, the first position that forwards the same result of an op,
/// once the block is canonicalized. That is tried on a copy.
SmallVector<unsigned> firstEqualPositions(scf::WhileOp loop) {
  OpBuilder builder(loop.getContext());
  SetVector<Value> inputs(llvm::from_range, loop.getBeforeArguments());
  getUsedValuesDefinedAbove(loop.getBefore(), loop.getBefore(), inputs);
  const OperandRange forwarded = loop.getConditionOp().getArgs();
  OwningOpRef<func::FuncOp> copy = func::FuncOp::create(
      loop.getLoc(), "copy", builder.getFunctionType(ValueRange(inputs.getArrayRef()), forwarded.getTypes()));
  builder.setInsertionPointToStart(copy->addEntryBlock());
  IRMapping copies;
  copies.map(inputs, copy->getArguments());
  for (const Value input : inputs)
    if (matchPattern(input, m_Constant()))
      builder.clone(*input.getDefiningOp(), copies);
  for (Operation &op : loop.getBeforeBody()->without_terminator())
    builder.clone(op, copies);
  func::ReturnOp::create(builder, loop.getLoc(),
                         llvm::map_to_vector(forwarded, [&](Value value) { return copies.lookup(value); }));

  RewritePatternSet patterns(loop.getContext());
  for (const RegisteredOperationName name : loop.getContext()->getRegisteredOperations())
    if (name.getStringRef() != scf::WhileOp::getOperationName())
      name.getCanonicalizationPatterns(patterns, loop.getContext());
  std::ignore = applyPatternsGreedily(*copy, std::move(patterns));

  DenseMap<Value, unsigned> first;
  SmallVector<unsigned> positions;
  for (auto [position, value] : llvm::enumerate(copy->front().getTerminator()->getOperands()))
    positions.push_back(value.getDefiningOp() ? first.try_emplace(value, position).first->second : position);
  return positions;
}

/// MLIR's `canonicalize` miscompiles a loop whose condition forwards a result of an `scf.if` twice (LLVM's
/// bug 219456), and rotating can make one. So each value is forwarded once.
void forwardEachValueOnce(RewriterBase &rewriter, scf::WhileOp loop) {
  if (loop.getNumResults() < 2 || loop.getBeforeBody()->getOps<scf::IfOp>().empty())
    return;
  const SmallVector<unsigned> firsts = firstEqualPositions(loop);
  BitVector repeated(firsts.size());
  for (auto [position, first] : llvm::enumerate(firsts)) {
    if (first == position)
      continue;
    repeated.set(position);
    rewriter.replaceAllUsesWith(loop.getResult(position), loop.getResult(first));
    rewriter.replaceAllUsesWith(loop.getAfterArguments()[position], loop.getAfterArguments()[first]);
  }
  if (repeated.none())
    return;
  for (unsigned position = repeated.size(); position-- > 0;)
    if (repeated[position])
      loop.getConditionOp().getArgsMutable().erase(position);
  loop.getAfterBody()->eraseArguments(repeated);
  rewriter.eraseOpResults(loop, repeated);
}

llvm::Expected<Outcome> rotateWhile(RewriterBase &rewriter, Operation *op, const Settings &, Memo &) {
  auto loop = cast<scf::WhileOp>(op);
  const DictionaryAttr attributes = loop->getDiscardableAttrDictionary();
  const SmallVector<Location> bodyArguments =
      llvm::map_to_vector(loop.getAfterArguments(), [](BlockArgument argument) { return argument.getLoc(); });

  FailureOr<scf::WhileOp> rotated =
      scf::wrapWhileLoopInZeroTripCheck(loop, rewriter, /*forceCreateCheck=*/true);
  if (failed(rotated))
    return llvm::createStringError("MLIR could not rotate the loop");

  // MLIR drops the loop's attributes, such as its unrolling hints, and where its arguments came from.
  (*rotated)->setDiscardableAttrs(attributes);
  for (auto [argument, location] : llvm::zip_equal(rotated->getBeforeArguments(), bodyArguments))
    argument.setLoc(location);
  forwardEachValueOnce(rewriter, *rotated);
  return Outcome{
      {"The condition is tested once ahead, in an scf.if, and the loop inside tests it at its end."}};
}

} // namespace

Transform zeroTripCheckTransform() {
  return {.name = "zero-trip-check",
          .title = "Add zero-trip check",
          .description = "Tests an scf.while's condition once ahead, and rotates the loop to do-while form.",
          .options =
              {{"force", "Also wrap a loop that is already in do-while form.", "false", {"true", "false"}}},
          .isSite = [](Operation *op) { return isa<scf::WhileOp>(op); },
          .match = matchWhile,
          .apply = rotateWhile};
}

} // namespace loupe::passes

// while (condition) { body }   becomes   if (condition) { do { body } while (condition) }
#include "passes/ZeroTripCheck.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/SCF/Transforms/Transforms.h>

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

Refusal matchWhile(Operation *op, const Settings &settings) {
  auto loop = cast<scf::WhileOp>(op);
  if (isDoWhile(loop) && !settings.flag("force"))
    return "the loop is already in do-while form; force=true wraps it all the same";
  return refuseLargeCondition(loop);
}

llvm::Expected<Outcome> rotateWhile(RewriterBase &rewriter, Operation *op, const Settings &) {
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
  return Outcome{
      "The condition is tested once ahead, in an scf.if, and the loop inside tests it at its end."};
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

#include "passes/pooling/Pooling.h"

#include "passes/pooling/Reduction.h"
#include "passes/pooling/Strategies.h"

#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

using namespace mlir;

namespace loupe::passes {
namespace {

using pooling::PoolingOp;

/// A few short rows in several images, which `direct` holds at once while `rows` would loop.
bool isTinyBatch(const PoolingOp &op) {
  const pooling::Axis &width = op.axes[2];
  return op.isStatic() && op.axes[0].size > 1 && op.axes[0].size * op.axes[1].size <= 8 &&
         width.stride == 1 && width.size > 1 && width.span(width.size, width.window) <= 8 &&
         !pooling::needsNanProbe(op);
}

StringRef strategyFor(const PoolingOp &op, const Settings &settings) {
  const StringRef asked = settings.text("strategy");
  if (asked != "auto")
    return asked;
  return !matchDirect(op) && (isTinyBatch(op) || matchRows(op)) ? "direct" : "rows";
}

Refusal matchPooling(Operation *site, const Settings &settings, Memo &) {
  llvm::Expected<PoolingOp> op = PoolingOp::read(site);
  if (!op)
    return llvm::toString(op.takeError());
  const StringRef strategy = strategyFor(*op, settings);
  return strategy == "rows" ? matchRows(*op) : strategy == "direct" ? matchDirect(*op) : std::nullopt;
}

/// By default, bufferization gives such a tensor unknown strides, and vector loads of it become scalar ones.
bool isTensorArgument(Value value) {
  while (
      isa_and_nonnull<tensor::ExtractSliceOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::CastOp>(
          value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  const auto argument = dyn_cast<BlockArgument>(value);
  return argument && isa<TensorType>(value.getType()) &&
         isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

llvm::Expected<Outcome> applyPooling(RewriterBase &rewriter, Operation *site, const Settings &settings,
                                     Memo &) {
  const PoolingOp op = llvm::cantFail(PoolingOp::read(site));
  const StringRef strategy = strategyFor(op, settings);
  const bool dependsOnLayout =
      strategy != "stock" && (isTensorArgument(site->getOperand(0)) || isTensorArgument(site->getOperand(2)));
  llvm::Expected<std::string> summary = strategy == "rows"    ? applyRows(rewriter, op, settings)
                                        : strategy == "stock" ? applyStock(rewriter, op, settings)
                                                              : applyDirect(rewriter, op, settings);
  if (!summary)
    return summary.takeError();
  Outcome outcome{{std::move(*summary)}};
  if (dependsOnLayout)
    outcome.sentences.emplace_back("Its gain needs contiguous arguments: bufferize with "
                                   "function-boundary-type-conversion=identity-layout-map.");
  return outcome;
}

} // namespace

Transform poolingTransform() {
  return {.name = "pooling",
          .title = "Vectorize pooling",
          .description = "Vectorizes linalg.pooling ops for RVV, without the transposes that MLIR's own "
                         "vectorizer adds to channel-first layouts.",
          .options = {{.name = "strategy",
                       .description = "rows loops over register-sized pieces; direct holds a 1-D NCW pooling "
                                      "whole; stock is MLIR's vectorizer; auto picks rows or direct",
                       .defaultValue = "auto",
                       .choices = {"auto", "rows", "direct", "stock"},
                       .isVariant = true}},
          .baselines = {{.name = "stock",
                         .description = "Stock is the pooling as MLIR's own vectorizer writes it.",
                         .options = {{"strategy", "stock"}}}},
          .isSite = pooling::isPooling,
          .match = matchPooling,
          .apply = applyPooling};
}

} // namespace loupe::passes

// The `pooling` transform: vectorizes `linalg.pooling_*`.
#include "passes/Registry.h"
#include "passes/emit/Aliasing.h"
#include "passes/emit/Provenance.h"
#include "passes/groups/Group.h"
#include "passes/pooling/Generic.h"
#include "passes/pooling/Reduction.h"
#include "passes/pooling/Strategies.h"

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

Refusal matchStrategy(Operation *site, const Settings &settings) {
  if (pooling::isGenericPooling(site))
    return pooling::matchAsNamed(site, [&](Operation *named) { return matchStrategy(named, settings); });
  llvm::Expected<PoolingOp> op = PoolingOp::read(site);
  if (!op)
    return llvm::toString(op.takeError());
  const StringRef strategy = strategyFor(*op, settings);
  return strategy == "rows" ? matchRows(*op) : strategy == "direct" ? matchDirect(*op) : std::nullopt;
}

Refusal matchPooling(Operation *site, const Settings &settings, Memo &memo) {
  if (Refusal refusal = matchStrategy(site, settings))
    return refusal;
  return refuseAliasing(site, memo);
}

/// `direct` wins only where its vectors are few, and LLVM is slow on larger ones.
std::vector<StepOptions> candidatesFor(Operation *site, const Settings &) {
  constexpr int64_t mostElements = 256;
  const auto input = dyn_cast<ShapedType>(site->getOperand(0).getType());
  if (!refuseGaps({site->getOperand(0), site->getOperand(2)}) &&
      (!input || !input.hasStaticShape() || input.getNumElements() > mostElements))
    return {{{"strategy", "rows"}}};
  return {{{"strategy", "rows"}}, {{"strategy", "direct"}}};
}

/// A few channels that strides keep apart fill too little of a vector.
Refusal adviseOnPooling(Operation *site, const Settings &settings) {
  if (pooling::isGenericPooling(site))
    return pooling::matchAsNamed(site, [&](Operation *named) { return adviseOnPooling(named, settings); });
  const PoolingOp op = llvm::cantFail(PoolingOp::read(site));
  const int64_t channels = op.axes.back().size;
  if (!op.channelsFirst && channels > 1 && channels < 4 && op.axes[op.widthDim()].stride > 1)
    return "with so few channels and a stride, vectors of channels are expected to be slower";
  return std::nullopt;
}

llvm::Expected<Outcome> applyPooling(RewriterBase &rewriter, Operation *site, const Settings &settings,
                                     Memo &) {
  if (pooling::isGenericPooling(site))
    site = pooling::replaceByNamed(rewriter, site);
  const PoolingOp op = llvm::cantFail(PoolingOp::read(site));
  const StringRef strategy = strategyFor(op, settings);
  const bool dependsOnLayout =
      strategy != "stock" && (isTensorArgument(site->getOperand(0)) || isTensorArgument(site->getOperand(2)));
  const std::optional<std::string> fused =
      strategy == "rows" && settings.flag("fuse") ? applyFusedRows(rewriter, op, settings) : std::nullopt;
  llvm::Expected<std::string> summary = fused                 ? *fused
                                        : strategy == "rows"  ? applyRows(rewriter, op, settings)
                                        : strategy == "stock" ? applyStock(rewriter, op, settings)
                                                              : applyDirect(rewriter, op, settings);
  if (!summary)
    return summary.takeError();
  Outcome outcome{{std::move(*summary)}};
  if (dependsOnLayout)
    outcome.sentences.emplace_back(needsContiguousArguments);
  return outcome;
}

} // namespace

Transform poolingTransform() {
  return {.name = "pooling",
          .title = "Vectorize pooling",
          .description = "Vectorizes poolings for RVV, without the transposes that MLIR's own "
                         "vectorizer adds to channel-first layouts.",
          .options = {{.name = "strategy",
                       .description = "rows loops over register-sized pieces; direct holds a 1-D NCW pooling "
                                      "whole; stock is MLIR's vectorizer; auto picks rows or direct",
                       .defaultValue = "auto",
                       .choices = {"auto", "rows", "direct", "stock"},
                       .isVariant = true},
                      fuseOption(),
                      {"lmul", "For rows, the registers of one vector. 0 is as tuned for the core.", "0"},
                      {"registers",
                       "For rows, the registers of all vectors of a step. 0 is as tuned for the core.", "0"}},
          .baselines = {{.name = "stock",
                         .description = "Stock is the pooling as MLIR's own vectorizer writes it.",
                         .options = {{"strategy", "stock"}},
                         .leads = true}},
          .isSite = [](Operation *op) { return pooling::isPooling(op) || pooling::isGenericPooling(op); },
          .match = matchPooling,
          .apply = applyPooling,
          .candidates = candidatesFor,
          .advise = adviseOnPooling,
          .tosaOps = {"tosa.max_pool2d", "tosa.avg_pool2d"}};
}

} // namespace loupe::passes

// Convolutions and matmuls as plain vector code.
#include "passes/Registry.h"
#include "passes/emit/Aliasing.h"
#include "passes/emit/Provenance.h"
#include "passes/groups/Group.h"
#include "passes/nest/Map.h"
#include "passes/nest/PaddedTiles.h"
#include "passes/products/Kernel.h"
#include "passes/products/Product.h"
#include "passes/products/ZeroPoints.h"

using namespace mlir;

namespace loupe::passes {
namespace {

using products::Lanes;
using products::readProduct;

constexpr std::array<std::pair<Lanes, StringLiteral>, 3> lanesNames = {
    {{Lanes::Columns, "columns"}, {Lanes::Rows, "rows"}, {Lanes::Sums, "sums"}}};

struct BlockOption {
  const char *name;
  int64_t BlockTuning::*member;
  /// More would only make the code large.
  int64_t most;
  const char *description;
};
constexpr std::array<BlockOption, 4> blockOptions = {
    {{"lmul", &BlockTuning::lmul, 8, "The registers of one vector."},
     {"registers", &BlockTuning::registers, 32, "The registers that hold a block's sums."},
     {"vectors", &BlockTuning::vectors, 8, "The vectors in one row of a block."},
     {"unroll", &BlockTuning::unroll, 16, "The terms of each sum that one trip adds."}}};

Refusal matchProduct(Operation *op, const Settings &settings, Memo &memo) {
  llvm::Expected<LoopNest> product = readProduct(op);
  if (!product)
    return llvm::toString(product.takeError());
  if (product->sumType().isBF16())
    return "in bf16, a sum depends too much on its order; give it an f32 result";
  for (const BlockOption &option : blockOptions)
    if (settings.number(option.name) > option.most)
      return std::string(option.name) + " is at most " + std::to_string(option.most);
  if (Refusal refusal = refuseGaps(op->getOperands()))
    return refusal;
  return refuseAliasing(op, memo);
}

Refusal adviseOnProduct(Operation *op, const Settings &) {
  constexpr int64_t fewestMultiplications = 64;
  if (llvm::product_of(llvm::cantFail(readProduct(op)).extents) < fewestMultiplications)
    return "it is too small to be expected to gain from vectors";
  return std::nullopt;
}

Group groupOf(Operation *op, const Settings &settings) {
  Group group(op, llvm::cantFail(readProduct(op)), {});
  group.foldStart();
  if (settings.flag("fuse")) {
    group.foldTransposesOfInputs();
    group.foldPadding();
    group.foldUsers();
  }
  return group;
}

products::BlockChoice choiceOf(const LoopNest &product, const Settings &settings) {
  products::BlockChoice choice;
  for (const auto &[lanes, name] : lanesNames)
    choice.lanes = settings.text("lanes") == name ? lanes : choice.lanes;
  for (const BlockOption &option : blockOptions)
    choice.block.*option.member = settings.number(option.name);
  const WeightFolder weights(settings);
  for (auto [factor, mayFold] : llvm::zip_equal(product.inputs, choice.mayFold))
    mayFold = weights.isAsked() && isWeight(factor.array) && factor.shifts.empty() &&
              !factor.slides(product.extents) && !weights.refuse(factor.array, factor.bytes());
  return choice;
}

std::vector<StepOptions> candidatesFor(Operation *op, const Settings &settings) {
  if (Memo memo; matchProduct(op, settings, memo))
    return {{}};
  LoopNest product = groupOf(op, settings).nest;
  product.simplify();
  const Tuning &tuning = settings.core->tuning;
  const ArrayRef<BlockTuning> blocks = products::isDepthwise(product) ? tuning.depthwise : tuning.dense;
  std::vector<StepOptions> candidates;
  for (const Lanes lanes : products::lanesWorthTrying(product, *settings.core, choiceOf(product, settings)))
    for (const BlockTuning &block : blocks) {
      StepOptions &options = candidates.emplace_back();
      options.push_back({"lanes", lanesNames[static_cast<int>(lanes)].second.str()});
      for (const BlockOption &option : blockOptions)
        options.push_back({option.name, std::to_string(block.*option.member)});
    }
  return candidates;
}

/// A depthwise layer reads each element a few times, and a dense one has its weights to keep in a cache too.
int64_t tileBytesFor(const LoopNest &product, const Core &core) {
  const ArrayRef<Cache> caches =
      ArrayRef(core.memory.caches).take_front(products::isDepthwise(product) ? 1 : 2);
  return caches.empty() ? std::numeric_limits<int64_t>::max() : caches.back().bytes / 2;
}

llvm::Expected<Outcome> applyProduct(RewriterBase &rewriter, Operation *op, const Settings &settings,
                                     Memo &) {
  const Core &core = *settings.core;
  Group group = groupOf(op, settings);
  LoopNest &product = group.nest;
  const bool takesArguments =
      llvm::any_of(product.views(), [](View *it) { return isTensorArgument(it->array); });
  Emitter emitter = group.begin(rewriter, op);
  group.chooseDestination(emitter);
  hoistInvariants(emitter, product, core);
  products::moveZeroPointsToStart(emitter, product, core);

  const WeightFolder weights(settings);
  std::string summary;
  const auto emitKernel = [&](const LoopNest &tile) {
    const products::EmittedProduct emitted =
        emitProduct(emitter, tile, core, choiceOf(tile, settings), &weights);
    summary = summary.empty() ? emitted.summary : summary;
    return emitted.output;
  };
  const bool isPadded = llvm::any_of(product.inputs, [](const Input &it) { return it.padding.has_value(); });
  const Value output = isPadded ? forEachTile(emitter, product, tileBytesFor(product, core), core, emitKernel)
                                : emitKernel(product);
  Outcome outcome{{summary + group.finish(emitter, output)}};
  if (takesArguments)
    outcome.sentences.emplace_back(needsContiguousArguments);
  return outcome;
}

std::vector<OptionInfo> productOptions() {
  std::vector<OptionInfo> options = {
      fuseOption(),
      foldWeightsOption(),
      {"lanes",
       "What a vector holds: neighbours in a row of the output, in a column of it, or terms of one sum.",
       "auto",
       {"auto", "columns", "rows", "sums"}}};
  for (const BlockOption &option : blockOptions)
    options.push_back({option.name, std::string(option.description) + " 0 is as tuned for the core.", "0"});
  return options;
}

template <products::Kind kind>
Transform productTransform(const std::string &name, const std::string &description,
                           const std::vector<std::string> &tosaOps) {
  return {.name = name,
          .title = "Vectorize " + name,
          .description = description,
          .options = productOptions(),
          .contract = FloatContract::Reorders,
          .isSite = [](Operation *op) { return products::kindOf(op) == kind; },
          .match = matchProduct,
          .apply = applyProduct,
          .candidates = candidatesFor,
          .advise = adviseOnProduct,
          .tosaOps = tosaOps};
}

} // namespace

Transform convolutionTransform() {
  return productTransform<products::Kind::Convolution>(
      "convolution",
      "Rewrites a convolution of any layout, stride and size as direct, register-blocked vector code.",
      {"tosa.conv2d", "tosa.conv3d", "tosa.depthwise_conv2d"});
}

Transform matmulTransform() {
  return productTransform<products::Kind::Matmul>(
      "matmul", "Rewrites a product of matrices or vectors as register-blocked vector code.",
      {"tosa.matmul"});
}

} // namespace loupe::passes

// Convolutions and matmuls as plain vector code.
#include "passes/Registry.h"
#include "passes/emit/Aliasing.h"
#include "passes/emit/Provenance.h"
#include "passes/products/Kernel.h"

using namespace mlir;

namespace loupe::passes {
namespace {

using products::Product;

Refusal matchProduct(Operation *op, const Settings &, Memo &memo) {
  llvm::Expected<Product> product = Product::read(op);
  if (!product)
    return llvm::toString(product.takeError());
  if (product->element().isBF16())
    return "in bf16, a sum depends too much on its order; give it an f32 result";
  if (Refusal refusal = refuseGaps(op->getOperands()))
    return refusal;
  return refuseAliasing(op, memo);
}

Refusal adviseOnProduct(Operation *op, const Settings &) {
  constexpr int64_t fewestMultiplications = 64;
  if (llvm::product_of(llvm::cantFail(Product::read(op)).extents) < fewestMultiplications)
    return "it is too small to be expected to gain from vectors";
  return std::nullopt;
}

llvm::Expected<Outcome> applyProduct(RewriterBase &rewriter, Operation *op, const Settings &settings,
                                     Memo &) {
  const Product product = llvm::cantFail(Product::read(op));
  const bool takesArguments = llvm::any_of(op->getOperands(), isTensorArgument);
  const bool onTensors = op->getNumResults() > 0;
  Outcome outcome;
  const InitialValue start(product.output.array);
  Emitter emitter(rewriter, op);
  const auto [output, summary] = emitProduct(emitter, product, start, *settings.core);
  emitter.finish(onTensors ? Values{output} : Values{});
  outcome.sentences = {summary + start.finish(rewriter)};
  if (takesArguments)
    outcome.sentences.emplace_back(needsContiguousArguments);
  return outcome;
}

template <products::Kind kind>
Transform productTransform(const std::string &name, const std::string &description,
                           const std::vector<std::string> &tosaOps) {
  return {.name = name,
          .title = "Vectorize " + name,
          .description = description,
          .contract = FloatContract::Reorders,
          .isSite = [](Operation *op) { return products::kindOf(op) == kind; },
          .match = matchProduct,
          .apply = applyProduct,
          .candidates = onlyCandidate,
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

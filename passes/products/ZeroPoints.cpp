#include "passes/products/ZeroPoints.h"

#include "passes/nest/Map.h"
#include "passes/products/Kernel.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace loupe::passes::products {

void moveZeroPointsToStart(Emitter &emitter, LoopNest &product, const Core &core) {
  // With fewer outputs for each sum, its own loops cost more than they save.
  constexpr int64_t fewestUses = 8;
  for (Input &factor : product.inputs)
    llvm::erase_if(factor.conversions,
                   [](Conversion it) { return it.zeroPoint && matchPattern(it.zeroPoint, m_Zero()); });
  for (const unsigned side : {0, 1}) {
    Input &factor = product.inputs[side];
    const Input &other = product.inputs[1 - side];
    if (factor.conversions.empty() || !factor.conversions.back().zeroPoint || other.padding ||
        !isTensor(product.output.array))
      continue;
    // The subtraction is reused for the start, which may wrap around where the elements did not.
    if (cast<arith::SubIOp>(factor.conversions.back().op).getOverflowFlags() !=
        arith::IntegerOverflowFlags::none)
      continue;
    LoopNest sums{.extents = product.extents};
    for (const unsigned loop : product.parallelLoops())
      sums.extents[loop] = other.uses(loop) ? sums.extents[loop] : 1;
    if (llvm::product_of(product.extents) < fewestUses * llvm::product_of(sums.extents))
      continue;

    const Conversion difference = factor.conversions.pop_back_val();
    const Value zeroPoint = emitter.create<tensor::FromElementsOp>(
        RankedTensorType::get({}, product.sumType()), difference.zeroPoint);
    sums.inputs = {Input(zeroPoint, {}), other};
    sums.addTo(
        allocateOver(emitter, product, [&](unsigned loop) { return other.uses(loop); }, product.sumType()));
    sums.start = Expression(emitter.rewriter.getZeroAttr(product.sumType()));
    sums.output.array = emitProduct(emitter, sums, core).output;

    Expression &start = product.start;
    const unsigned bias = start.nodes.size() - 1;
    start.add({product.sumType(), difference.op, {bias, start.append(Expression(sums.output))}});
  }
}

} // namespace loupe::passes::products

#include "passes/pooling/Reduction.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/Utils/Utils.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes::pooling {

bool needsNanProbe(const PoolingOp &pooling) {
  // The cores have no bf16 arithmetic, and one maximum is no slower than its probe.
  return isa<arith::MaximumFOp, arith::MinimumFOp>(pooling.combiner) && !pooling.outputElement().isBF16() &&
         pooling.windowElements() != 1;
}

bool isAssociative(const PoolingOp &pooling) { return !isa<arith::AddFOp>(pooling.combiner); }

Type workingElement(const PoolingOp &pooling) {
  const bool fits = isa<arith::AddIOp>(pooling.combiner) && isa_and_present<arith::ExtSIOp>(pooling.cast) &&
                    pooling.inputElement().isInteger(8) && pooling.windowElements().value_or(257) <= 256;
  return fits ? IntegerType::get(pooling.op->getContext(), 16) : pooling.outputElement();
}

Reduction::Reduction(Emitter &emitter, const PoolingOp &pooling)
    : emitter(emitter), pooling(pooling), element(workingElement(pooling)), probed(needsNanProbe(pooling)) {}

Partial Reduction::fromInput(Value elements) {
  return {pooling.cast ? emitter.createLike(pooling.cast, elements, element) : elements};
}

Value Reduction::addToProbe(Value probe, const Partial &partial) {
  if (partial.isNumber)
    return probe;
  if (partial.probe)
    return probe ? emitter.create<arith::AddFOp>(probe, partial.probe) : partial.probe;
  if (probe)
    return emitter.create<vector::FMAOp>(partial.value, partial.value, probe);
  return emitter.create<arith::MulFOp>(partial.value, partial.value);
}

Partial Reduction::combine(const Partial &sofar, const Partial &next) {
  if (!sofar.value || !next.value)
    return sofar.value ? sofar : next;
  const Value value = emitter.createLike(pooling.combiner, {sofar.value, next.value}, element);
  if (!probed)
    return {value};
  Operation *extremum = value.getDefiningOp();
  extremum->setAttr("fastmath",
                    arith::FastMathFlagsAttr::get(value.getContext(), arith::FastMathFlags::nnan));
  // Starting from a probe that exists saves an op.
  if (next.probe)
    return {value, addToProbe(next.probe, sofar)};
  return {value, addToProbe(addToProbe({}, sofar), next)};
}

Value Reduction::finish(const Partial &window, const Partial &start) {
  if (isNarrow()) {
    const Type wide = pooling.outputElement();
    return emitter.createLike(pooling.combiner,
                              {start.value, emitter.createLike(pooling.cast, window.value, wide)}, wide);
  }
  return settle(combine(window, start));
}

Value Reduction::settle(const Partial &partial) {
  if (!partial.probe)
    return partial.value;
  const Value isNan = emitter.create<arith::CmpFOp>(arith::CmpFPredicate::UNO, partial.probe, partial.probe);
  return emitter.create<arith::SelectOp>(isNan, partial.probe, partial.value);
}

Partial Reduction::neutral(int64_t lanes) {
  const Attribute value =
      isNarrow() ? emitter.rewriter.getZeroAttr(element) : *arith::getNeutralElement(pooling.combiner);
  return {.value = emitter.constant(DenseElementsAttr::get(VectorType::get(lanes, element), value)),
          .isNumber = true};
}

Partial Reduction::acrossLanes(const Partial &partial) {
  const Value scalar =
      emitter.create<vector::ReductionOp>(*linalg::getCombinerOpKind(pooling.combiner), settle(partial));
  return {emitter.create<vector::BroadcastOp>(VectorType::get(1, element), scalar)};
}

Values Reduction::pack(ArrayRef<Partial> partials) {
  Values carried;
  for (const Partial &partial : partials) {
    carried.push_back(partial.value);
    if (probed)
      carried.push_back(partial.isNumber
                            ? emitter.constant(emitter.rewriter.getZeroAttr(partial.value.getType()))
                            : addToProbe({}, partial));
  }
  return carried;
}

SmallVector<Partial> Reduction::unpack(ValueRange carried) const {
  SmallVector<Partial> partials;
  for (size_t index = 0; index < carried.size(); index += probed ? 2 : 1)
    partials.push_back({carried[index], probed ? carried[index + 1] : Value()});
  return partials;
}

} // namespace loupe::passes::pooling

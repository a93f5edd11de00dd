#include "passes/emit/InitialValue.h"

#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace loupe::passes {

InitialValue::InitialValue(Value outs) : destination(outs) {
  if (SplatElementsAttr splat; matchPattern(outs, m_Constant(&splat)))
    element = splat.getSplatValue<Attribute>();
  auto fill = outs.getDefiningOp<linalg::FillOp>();
  if (!fill || fill.value().getType() != getElementTypeOrSelf(outs))
    return;
  if (!matchPattern(fill.value(), m_Constant(&element)) || !isa<FloatAttr, IntegerAttr>(element)) {
    element = nullptr;
    scalar = fill.value();
  }
  // To write into a fill that others read, bufferization would copy it.
  if (outs.hasOneUse() || fill.output().getDefiningOp<tensor::EmptyOp>()) {
    bypassedFill = fill;
    destination = fill.output();
  }
}

Value InitialValue::uniform(Emitter &emitter, Type type) const {
  const auto vector = dyn_cast<VectorType>(type);
  if (element)
    return emitter.constant(vector ? TypedAttr(DenseElementsAttr::get(vector, element))
                                   : cast<TypedAttr>(element));
  return scalar && vector ? emitter.create<vector::BroadcastOp>(vector, scalar) : scalar;
}

bool InitialValue::isNumber() const {
  const auto number = dyn_cast_if_present<FloatAttr>(element);
  return number && !number.getValue().isNaN();
}

std::string InitialValue::finish(RewriterBase &rewriter) const {
  if (!bypassedFill || !bypassedFill->use_empty())
    return ".";
  rewriter.eraseOp(bypassedFill);
  return "; the fill of its output became the starting value.";
}

} // namespace loupe::passes

#include "passes/emit/DeadOps.h"

#include <mlir/IR/Matchers.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

using namespace mlir;

namespace loupe::passes {
namespace {

bool isUsersData(Operation *op) {
  ElementsAttr value;
  return matchPattern(op, m_Constant(&value)) && !isa<SplatElementsAttr>(value) &&
         !value.getElementType().isIndex();
}

} // namespace

void eraseIfDead(RewriterBase &rewriter, ArrayRef<Value> values, function_ref<void(Operation *)> onErase) {
  SetVector<Operation *> pending;
  const auto add = [&](ValueRange operands) {
    for (const Value operand : operands)
      if (operand.getDefiningOp() && !operand.getType().isIntOrIndexOrFloat())
        pending.insert(operand.getDefiningOp());
  };
  for (add(values); !pending.empty();) {
    Operation *op = pending.pop_back_val();
    if (!isOpTriviallyDead(op) || isUsersData(op))
      continue;
    add(op->getOperands());
    if (onErase)
      onErase(op);
    rewriter.eraseOp(op);
  }
}

} // namespace loupe::passes

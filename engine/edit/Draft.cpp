#include "engine/edit/Draft.h"

namespace loupe::engine {

using namespace mlir;

Draft::Draft(const Part &part) : part(part), copy(cast<ModuleOp>(part.root.get()->clone(copies))) {
  originals.reserve(part.ops.size());
  opAt.reserve(part.ops.size());
  remember(*part.root);
  for (Operation *op : llvm::make_first_range(part.ops))
    opAt[op->getLoc()] = op;
  for (Value value : llvm::make_first_range(part.names))
    if (isa<BlockArgument>(value))
      argumentAt[value.getLoc()] = value;
}

void Draft::remember(Operation *original) {
  original->walk([&](Operation *op) { originals[copies.lookup(op)] = op; });
}

Operation *Draft::sourceOf(Operation *op) const {
  if (Operation *source = opAt.lookup(op->getLoc()))
    return source;
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return place ? opAt.lookup(place) : nullptr;
}

Value Draft::sourceOf(BlockArgument argument) const { return argumentAt.lookup(argument.getLoc()); }

void Draft::restore(Operation *op, Operation *original) {
  IRMapping fresh;
  OpBuilder(op).clone(*original, fresh);
  op->erase();
  for (auto [from, to] : fresh.getOperationMap())
    copies.map(from, to);
  remember(original);
}

void Draft::notifyOperationInserted(Operation *, OpBuilder::InsertPoint previous) {
  inserted += !previous.isSet();
}

void Draft::notifyOperationReplaced(Operation *op, ValueRange replacement) {
  Operation *original = originalOf(op);
  for (auto [result, value] : llvm::zip(op->getResults(), replacement))
    if (Value was = original ? original->getResult(result.getResultNumber()) : replacedBy(result);
        was && value)
      replaced.try_emplace(value, was);
}

void Draft::notifyOperationModified(Operation *op) {
  if (Operation *original = originalOf(op))
    for (auto [value, was] : llvm::zip(op->getOperands(), original->getOperands()))
      if (value.getDefiningOp() && !originalOf(value.getDefiningOp()))
        replaced.try_emplace(value, was);
}

void Draft::notifyOperationErased(Operation *op) {
  for (Value result : op->getResults())
    replaced.erase(result);
  if (Operation *original = originalOf(op))
    copies.erase(original);
  originals.erase(op);
}

} // namespace loupe::engine

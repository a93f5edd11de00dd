#include "engine/edit/Draft.h"

namespace loupe::engine {

using namespace mlir;

Draft::Draft(const Part &part, llvm::DenseSet<Operation *> setAside)
    : fusedInto(part.fusedInto), part(part), setAside(std::move(setAside)) {
  copy = cast<ModuleOp>(this->setAside.empty() ? part.root.get()->clone(copies) : copyModule(*part.root));
  originals.reserve(copies.getOperationMap().size());
  opAt.reserve(copies.getOperationMap().size());
  remember(*part.root);
}

Operation *Draft::copyModule(Operation *module) {
  Operation *shell = module->cloneWithoutRegions(copies);
  Block &body = shell->getRegion(0).emplaceBlock();
  for (Operation &op : module->getRegion(0).getOps())
    if (!setAside.contains(&op))
      body.push_back(isa<ModuleOp>(op) ? copyModule(&op) : op.clone(copies));
  return shell;
}

void Draft::remember(Operation *original) {
  original->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (setAside.contains(op))
      return WalkResult::skip();
    originals[copies.lookup(op)] = op;
    if (part.find(op))
      opAt[op->getLoc()] = op;
    forEachBlockArgument(op, [&](Value argument) {
      if (part.names.contains(argument))
        argumentAt[argument.getLoc()] = argument;
    });
    return WalkResult::advance();
  });
}

Operation *Draft::sourceAt(Location location) const {
  if (Operation *source = opAt.lookup(location))
    return source;
  auto place = location->findInstanceOf<FileLineColLoc>();
  return place ? opAt.lookup(place) : nullptr;
}

Value Draft::sourceOf(BlockArgument argument) const { return argumentAt.lookup(argument.getLoc()); }

Operation *Draft::copyAgain(Operation *original, IRMapping &values) {
  Operation *fresh = original->clone(values);
  original->walk([&](Operation *op) { copies.map(op, values.lookup(op)); });
  remember(original);
  return fresh;
}

void Draft::notifyOperationInserted(Operation *op, OpBuilder::InsertPoint previous) {
  if (!previous.isSet())
    inserted.insert(op);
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
    copies.erase(erased.emplace_back(original));
  inserted.erase(op);
  originals.erase(op);
}

} // namespace loupe::engine

#include "engine/steps/MarkRewrite.h"

#include "analysis/layers/DescribeLayer.h"
#include "analysis/layers/LayerMarks.h"
#include "analysis/layers/Layers.h"
#include "passes/groups/Tosa.h"

#include <mlir/Interfaces/DestinationStyleOpInterface.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// A pass may fold the arithmetic on a size away, and a mark with it.
bool doesWork(Operation *op) {
  return !analysis::isSupport(op) && (op->getNumResults() == 0 || !op->getResult(0).getType().isIntOrIndex());
}

Layer describe(Operation *op, const FileVersion &version) {
  Layer layer;
  analysis::describeLayer(layer, op, version);
  // The new ops have the op's `loc`, but not its result's name.
  layer.label = analysis::resultLabelOf(op, version);
  return layer;
}

} // namespace

void markRewrite(Draft &draft, const FileVersion &version, Operation *site) {
  if (!passes::isTosa(site) && (!isa<DestinationStyleOpInterface>(site) || site->getNumRegions() == 0))
    return;
  // The new ops at the site's level, by the written op whose location they have.
  DenseMap<Operation *, SmallVector<Operation *>> made;
  Operation *parent = draft.copyOf(site->getParentOp());
  for (Operation *op : draft.inserted)
    if (op->getParentOp() == parent && doesWork(op))
      made[draft.sourceOf(op)].push_back(op);
  SmallVector<Operation *> members = llvm::filter_to_vector(
      draft.erased, [&](Operation *op) { return op->getBlock() == site->getBlock() && doesWork(op); });
  if (members.empty())
    return;
  llvm::sort(members, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  const auto *first = llvm::find_if(members, [&](Operation *op) { return made.contains(op); });
  Operation *host = first == members.end() ? site : *first;

  Layer layer = describe(host, version);
  for (Operation *member : members) {
    if (made.contains(member) || !version.originOf(member) || !version.originOf(host))
      continue;
    draft.fusedInto[*version.originOf(member)] = *version.originOf(host);
    if (const std::string kind = describe(member, version).kind; kind != "fill")
      layer.fused.push_back(kind);
  }
  SmallVector<Operation *> ops = made.lookup(host);
  if (!isa<FunctionOpInterface>(site->getParentOp()) ||
      llvm::none_of(ops, [](Operation *op) { return op->getNumRegions() > 0; }) ||
      (ops.size() == 1 && isa<DestinationStyleOpInterface>(ops.front())))
    return;
  llvm::sort(ops, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  analysis::markLayer(ops, layer);
}

} // namespace loupe::engine

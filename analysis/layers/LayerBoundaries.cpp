#include "analysis/layers/LayerBoundaries.h"

#include "analysis/layers/Layers.h"

#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

#include <set>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// The layer that defines a value, the layers that use it, and its type.
using Connection = std::tuple<int64_t, std::set<int64_t>, const void *>;
constexpr int64_t outside = -1;

/// A view of a tensor belongs to no layer, as a rewrite may add or drop one on either side of a boundary.
bool isView(Operation *op) {
  return isSupport(op) && op->getNumOperands() > 0 && op->getNumResults() == 1 &&
         isa<TensorType>(op->getOperand(0).getType()) && isa<TensorType>(op->getResult(0).getType());
}

void addUsers(Value value, const LayerNumbers &layers, std::set<int64_t> &users) {
  for (Operation *user : value.getUsers()) {
    Operation *top = value.getParentBlock()->findAncestorOpInBlock(*user);
    if (top && isView(top))
      addUsers(top->getResult(0), layers, users);
    else if (!top || !isSupport(top) || top->hasTrait<OpTrait::IsTerminator>())
      users.insert(top && !top->hasTrait<OpTrait::IsTerminator>() ? layers.lookup_or(top, outside) : outside);
  }
}

std::map<Connection, SmallVector<Value>> connectionsOf(Block &block, const LayerNumbers &layers) {
  std::map<Connection, SmallVector<Value>> found;
  for (Operation &op : block)
    for (const Value value : op.getResults()) {
      const auto type = dyn_cast<RankedTensorType>(value.getType());
      Operation *source = &op;
      while (source && isView(source))
        source = source->getOperand(0).getDefiningOp();
      // A `?` size may be tied to others in ways that a slice does not know.
      if (!type || !type.hasStaticShape() || !source || isSupport(source) || !layers.contains(source))
        continue;
      std::set<int64_t> users;
      addUsers(value, layers, users);
      users.erase(layers.at(source));
      if (!users.empty())
        found[{layers.at(source), users, type.getAsOpaquePointer()}].push_back(value);
    }
  return found;
}

struct LayerStarts {
  SmallVector<int64_t> layers;
  SmallVector<size_t> indices;
};

/// An allocation or a fill goes with the layer after it, and any other op of no layer with the one before.
LayerStarts layerStartsIn(ArrayRef<Operation *> ops, const LayerNumbers &layers) {
  LayerStarts starts;
  size_t start = 0;
  for (const auto &[index, op] : llvm::enumerate(ops)) {
    if (isa<memref::AllocOp, memref::AllocaOp, linalg::FillOp>(op))
      continue;
    if (starts.layers.empty() ||
        (!isSupport(op) && layers.lookup_or(op, starts.layers.back()) != starts.layers.back())) {
      starts.layers.push_back(layers.lookup(op));
      starts.indices.push_back(start);
    }
    start = index + 1;
  }
  return starts;
}

} // namespace

DenseMap<Value, Value> layerBoundaries(Block &before, Block &after, const LayerNumbers &layers) {
  DenseMap<Value, Value> pairs;
  const auto others = connectionsOf(after, layers);
  for (const auto &[connection, values] : connectionsOf(before, layers))
    if (const auto twins = others.find(connection);
        twins != others.end() && values.size() == 1 && twins->second.size() == 1)
      pairs[values.front()] = twins->second.front();
  return pairs;
}

std::vector<OpsOfSides> effectsByLayer(const OpsOfSides &effects, const LayerNumbers &layers) {
  std::array starts = {layerStartsIn(effects[0], layers), layerStartsIn(effects[1], layers)};
  if (starts[0].layers != starts[1].layers || starts[0].layers.empty())
    return {effects};
  std::vector<OpsOfSides> groups(starts[0].layers.size());
  for (const int side : {0, 1}) {
    SmallVector<size_t> &indices = starts[side].indices;
    indices.push_back(effects[side].size());
    for (auto [index, group] : llvm::enumerate(groups))
      group[side].assign(effects[side].begin() + indices[index], effects[side].begin() + indices[index + 1]);
  }
  return groups;
}

} // namespace loupe::analysis

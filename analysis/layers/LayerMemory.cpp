#include "analysis/layers/LayerMemory.h"

#include "analysis/codegen/Lifetimes.h"

#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Interfaces/DestinationStyleOpInterface.h>
#include <mlir/Interfaces/LoopLikeInterface.h>

#include <numeric>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// Past this, nothing stays in any cache.
constexpr int64_t mostTouched = int64_t{1} << 30;

int64_t bytesIn(Value value) {
  return isa<TensorType, BaseMemRefType>(value.getType()) ? cost::bytesOf(value.getType()).value_or(0) : 0;
}

/// An element-wise op on tensors is lowered to overwrite its first operand of the result's type.
OpOperand *overwrittenOperand(OpResult result) {
  for (OpOperand &operand : result.getOwner()->getOpOperands())
    if (operand.get().getType() == result.getType())
      return &operand;
  return nullptr;
}

bool isLastUse(OpOperand &use) {
  Operation *op = use.getOwner();
  return llvm::all_of(use.get().getUsers(), [&](Operation *user) {
    return user == op ||
           (user->getBlock() == op->getBlock() && user->isBeforeInBlock(op) && !isSupport(user));
  });
}

/// Whether it is worked out in place, in the caller's memory.
bool isInArgument(Value value) {
  while (auto result = dyn_cast<OpResult>(value)) {
    OpOperand *tied = nullptr;
    if (auto op = dyn_cast<DestinationStyleOpInterface>(result.getOwner()))
      tied = op.getTiedOpOperand(result);
    else if (auto loop = dyn_cast<LoopLikeOpInterface>(result.getOwner()))
      tied = loop.getTiedLoopInit(result);
    else if (result.getOwner()->hasTrait<OpTrait::Elementwise>())
      tied = overwrittenOperand(result);
    if (!tied || !isLastUse(*tied))
      return false;
    value = tied->get();
  }
  return true;
}

} // namespace

std::vector<int64_t> bytesHeldAt(const Layering &layering) {
  DenseMap<Operation *, size_t> layerOf;
  for (const auto &[index, ops] : llvm::enumerate(layering.ops))
    for (Operation *op : ops)
      layerOf[op] = index;
  Block &body = *layering.ops.front().front()->getBlock();
  const size_t count = layering.ops.size();
  std::vector<int64_t> held(count + 1);
  for (Operation &op : body)
    for (const Value buffer : op.getResults()) {
      const bool isAllocation = isa<memref::AllocOp, memref::AllocaOp>(op);
      if (!isAllocation && (!layerOf.contains(&op) || isSupport(&op) || isInArgument(buffer)))
        continue;
      size_t first = isAllocation ? count : layerOf[&op] + 1, end = 0;
      for (SmallVector<Value> views = {buffer}; !views.empty();)
        for (Operation *user : views.pop_back_val().getUsers()) {
          Operation *top = body.findAncestorOpInBlock(*user);
          if (!top || top == &body.back()) {
            end = count;
          } else if (isSupport(top)) {
            llvm::copy_if(top->getResults(), std::back_inserter(views),
                          [](Value it) { return isa<ShapedType>(it.getType()); });
          } else if (layerOf.contains(top)) {
            first = isAllocation ? std::min(first, layerOf[top]) : first;
            end = std::max(end, layerOf[top] + 1);
          }
        }
      if (first < end) {
        held[first] += bytesIn(buffer);
        held[end] -= bytesIn(buffer);
      }
    }
  held.pop_back();
  std::partial_sum(held.begin(), held.end(), held.begin());
  return held;
}

int64_t bytesTouchedBy(FunctionOpInterface function, const Layering &layering) {
  int64_t bytes = 0;
  const auto add = [&](ValueRange values) {
    for (const Value value : values)
      bytes = std::min(bytes + bytesIn(value), mostTouched);
  };
  add(function.getArguments());
  for (Operation &op : function.front())
    if (isa<memref::AllocOp, memref::GetGlobalOp>(op) || matchPattern(&op, m_Constant()))
      add(op.getResults());
  // The next layer works in what a fill wrote.
  for (const auto &[layer, ops] : llvm::zip_equal(layering.layers, layering.ops))
    if (!layer.groupRow)
      add(ops.back()->getResults());
  return static_cast<int64_t>(llvm::PowerOf2Ceil(bytes));
}

} // namespace loupe::analysis

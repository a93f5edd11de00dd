#include "analysis/compare/FlowEdges.h"

#include <llvm/ADT/DenseSet.h>
#include <mlir/Dialect/Linalg/IR/LinalgInterfaces.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

namespace loupe::analysis {
namespace {

using mlir::Operation;
using mlir::Value;
using EdgeSink = llvm::function_ref<void(int from, int to, EdgeKind)>;

int terminatorWithValues(const WrittenOps &ops, mlir::Region &region) {
  if (region.empty() || region.back().empty())
    return noOp;
  Operation *last = &region.back().back();
  return last->hasTrait<mlir::OpTrait::IsTerminator>() && last->getNumOperands() > 0 ? ops.indexOf(last)
                                                                                     : noOp;
}

bool isCounter(Value value) {
  auto loop = mlir::dyn_cast<mlir::LoopLikeOpInterface>(value.getParentBlock()->getParentOp());
  const auto counters = loop ? loop.getLoopInductionVars() : std::nullopt;
  return counters && llvm::is_contained(*counters, value);
}

/// Results leave a region op through its terminators, so that what follows is drawn below its regions.
llvm::SmallVector<int, 2> producersOf(const WrittenOps &ops, Value value) {
  llvm::SmallVector<int, 2> producers;

  if (Operation *definer = value.getDefiningOp()) {
    for (mlir::Region &region : definer->getRegions().drop_back(mlir::isa<mlir::scf::WhileOp>(definer)))
      producers.push_back(terminatorWithValues(ops, region));
    llvm::erase(producers, noOp);
    if (producers.empty())
      producers.push_back(ops.indexOf(definer));
  } else if (mlir::Block *block = value.getParentBlock(); !block->isEntryBlock()) {
    for (mlir::Block *predecessor : block->getPredecessors())
      producers.push_back(ops.indexOf(&predecessor->back()));
  } else if (auto loop = mlir::dyn_cast<mlir::scf::WhileOp>(block->getParentOp());
             loop && block == loop.getAfterBody()) {
    producers.push_back(ops.indexOf(loop.getConditionOp()));
  } else if (!isCounter(value)) {
    producers.push_back(ops.indexOf(block->getParentOp()));
  }
  llvm::erase(producers, noOp);
  return producers;
}

/// Follows the writes to each buffer, through any view of it, to the ops that may read them.
class MemoryEdges {
public:
  MemoryEdges(const WrittenOps &ops, EdgeSink addEdge) : ops(ops), addEdge(addEdge) {}

  void visit(int index) {
    Operation *op = ops[index].op;
    const auto isMemRef = llvm::IsaPred<mlir::BaseMemRefType>;
    if (llvm::none_of(op->getOperandTypes(), isMemRef))
      return;
    if (auto view = mlir::dyn_cast<mlir::ViewLikeOpInterface>(op); view && op->getNumResults() > 0) {
      const Value buffer = bufferOf(view.getViewSource());
      viewed[op->getResult(0)] = buffer;
    }

    llvm::SmallVector<Value> reads;
    llvm::SmallVector<Value> writes;
    if (auto described = mlir::dyn_cast<mlir::MemoryEffectOpInterface>(op)) {
      llvm::SmallVector<mlir::MemoryEffects::EffectInstance> effects;
      described.getEffects(effects);
      for (const auto &effect : effects)
        if (effect.getValue() && mlir::isa<mlir::MemoryEffects::Read>(effect.getEffect()))
          reads.push_back(effect.getValue());
        else if (effect.getValue() && mlir::isa<mlir::MemoryEffects::Write>(effect.getEffect()))
          writes.push_back(effect.getValue());
    } else if (op->getNumRegions() == 0) {
      reads = writes =
          llvm::filter_to_vector(op->getOperands(), [&](Value v) { return isMemRef(v.getType()); });
    }
    // Whoever gets a returned buffer reads it.
    if (op->hasTrait<mlir::OpTrait::ReturnLike>()) {
      reads.assign(op->operand_begin(), op->operand_end());
      writes.clear();
    }
    for (Value value : reads)
      read(index, histories[bufferOf(value)]);
    for (Value value : writes)
      write(index, histories[bufferOf(value)],
            mlir::isa<mlir::linalg::LinalgOp>(op) && bufferOf(value) == value);
  }

private:
  /// Only the latest accesses, since linking all with all is quadratic and can't be read.
  struct History {
    llvm::SmallVector<int, 4> writes;
    llvm::SmallVector<int, 4> reads;
  };

  const WrittenOps &ops;
  EdgeSink addEdge;
  llvm::DenseMap<Value, Value> viewed;
  llvm::DenseMap<Value, History> histories;

  Value bufferOf(Value value) const { return viewed.lookup_or(value, value); }

  static void remember(llvm::SmallVectorImpl<int> &latest, int index) {
    if (latest.size() == 4)
      latest.erase(latest.begin());
    latest.push_back(index);
  }

  void read(int index, History &history) {
    for (int writer : history.writes)
      addEdge(writer, index, EdgeKind::Memory);
    remember(history.reads, index);
  }

  void write(int index, History &history, bool wholeBuffer) {
    // An earlier read in the same loop sees this write on the next trip.
    if (auto loop = ops[index].op->getParentOfType<mlir::LoopLikeOpInterface>())
      for (int reader : history.reads)
        if (reader != index && reader > ops.indexOf(loop))
          addEdge(index, reader, EdgeKind::Memory);
    if (wholeBuffer && ops[index].parent == noOp)
      history.writes.clear();
    remember(history.writes, index);
  }
};

} // namespace

bool isInlineOperand(const WrittenOps &ops, Value value) {
  if (mlir::isa<mlir::BaseMemRefType>(value.getType()))
    return true;
  if (value.getDefiningOp())
    return isConstant(value);
  mlir::Block *block = value.getParentBlock();
  return block->getParentOp() == ops.text.function || !block->isEntryBlock() || isCounter(value);
}

void forEachEdge(const WrittenOps &ops, EdgeSink addEdge) {
  MemoryEdges memory(ops, addEdge);
  llvm::DenseSet<Value> named;
  for (int index = 0; index < ops.size(); ++index) {
    Operation *op = ops[index].op;
    for (Value operand : op->getOperands()) {
      // A word that comes from a node keeps the edge to its first user, which holds that node in its place.
      if (isConstant(operand) || (isInlineOperand(ops, operand) && !named.insert(operand).second))
        continue;
      for (int producer : producersOf(ops, operand))
        addEdge(producer, index,
                producer >= index && !operand.getDefiningOp() ? EdgeKind::LoopCarried : EdgeKind::Data);
    }
    if (op->getNumRegions() > 0 && mlir::isa<mlir::LoopLikeOpInterface>(op))
      if (const int yield = terminatorWithValues(ops, op->getRegions().back()); yield != noOp)
        addEdge(yield, index, EdgeKind::LoopCarried);
    memory.visit(index);
  }
}

} // namespace loupe::analysis

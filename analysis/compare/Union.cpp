// Lays two paired functions over each other, as one dataflow.
#include "analysis/compare/Compare.h"
#include "analysis/compare/DescribeOps.h"
#include "analysis/compare/FlowEdges.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

namespace loupe::analysis {
namespace {

using mlir::Operation;

class UnionBuilder {
public:
  UnionBuilder(const Pairing &pairing, std::array<const Layering *, 2> layerings)
      : before{pairing.before, Change::Removed}, after{pairing.after, Change::Added} {
    for (const auto &[side, layering] : llvm::enumerate(layerings))
      for (const auto &[layer, ops] : llvm::zip_equal(layering->layers, layering->ops)) {
        flow.layers.resize(std::max<size_t>(flow.layers.size(), layer.row + 1));
        flow.layers[layer.row][side] = &layer;
        for (Operation *op : ops)
          rows[op] = layer.row;
      }
    joinGroups(layerings.back()->hostRows());
    for (const WrittenOps *ops : {&pairing.before, &pairing.after})
      placeSupportOps(ops->text.function->getRegion(0));
  }

  Dataflow build(const Matching &matching) && {
    chooseSharedOps();
    interleaveOps();
    for (Half *half : {&before, &after})
      forEachEdge(half->ops, [&](int from, int to, EdgeKind kind) {
        if (half->flowOp[from] != noOp && half->flowOp[to] != noOp)
          flow.edges.push_back({half->flowOp[from], half->flowOp[to], kind, half->alone});
      });
    mergeEdges(flow.edges);
    for (size_t op = 0; op < flow.ops.size(); ++op)
      flow.ops[op].region = regionAround(static_cast<int>(op));

    flow.describe = [matching, sources = std::move(sources)](int op) {
      return describeOps(*matching, sources[op].before, sources[op].after);
    };
    return std::move(flow);
  }

private:
  struct Half {
    const WrittenOps &ops;
    Change alone;
    /// The op of the other side that is drawn as the same node.
    std::vector<int> twin = std::vector<int>(ops.size(), noOp);
    std::vector<int> flowOp = std::vector<int>(ops.size(), noOp);

    /// The op itself, or the outermost op around it that this side alone has.
    int outermostAlone(int index) const {
      while (ops[index].parent != noOp && twin[ops[index].parent] == noOp)
        index = ops[index].parent;
      return index;
    }
    unsigned regionNumber(int index) const { return ops[index].op->getParentRegion()->getRegionNumber(); }
  };

  struct Source {
    int before;
    int after;
    Change change;
  };

  Half before;
  Half after;
  Dataflow flow;
  std::vector<Source> sources;
  /// By the owner's index in `flow.ops` and the region's number.
  llvm::DenseMap<std::pair<int, unsigned>, int> branches;

  /// Maps the outermost ops of both functions' layers to their rows.
  llvm::DenseMap<Operation *, int> rows;

  /// A fused group is one node on both sides. A member that feeds other groups too, as a fill may, keeps its
  /// own.
  void joinGroups(const llvm::DenseMap<int, int> &hosts) {
    const llvm::DenseMap<Operation *, int> own = rows;
    for (auto &[op, row] : rows) {
      const int host = hosts.lookup_or(row, row);
      const auto isElsewhere = [&](Operation *user) {
        return own.contains(user) && hosts.lookup_or(own.at(user), own.at(user)) != host;
      };
      if (row > host || llvm::none_of(op->getUsers(), isElsewhere))
        row = host;
    }
  }

  /// Each goes with the first layer that uses it, or else with the one that it takes its operand from.
  void placeSupportOps(mlir::Region &region) {
    for (mlir::Block &block : region) {
      for (Operation &op : block)
        if (!rows.contains(&op) && op.getNumRegions() == 1)
          placeSupportOps(op.getRegion(0));
      for (Operation &op : llvm::reverse(block))
        if (!rows.contains(&op) && op.getNumRegions() == 0)
          for (Operation *user : op.getUsers())
            if (const int row = rows.lookup_or(block.findAncestorOpInBlock(*user), -1); row >= 0)
              rows[&op] = std::min(row, rows.lookup_or(&op, row));
      for (Operation &op : block.without_terminator())
        if (op.getNumRegions() == 0 && op.getNumOperands() > 0 &&
            rows.contains(op.getOperand(0).getDefiningOp()))
          rows.try_emplace(&op, rows.lookup(op.getOperand(0).getDefiningOp()));
    }
  }

  /// One node stands for a pair only if one place for it is right in both views. Else it is drawn twice.
  void chooseSharedOps() {
    for (int now = 0; now < after.ops.size(); ++now) {
      const int old = after.ops[now].partner;
      if (old == noOp)
        continue;
      const int oldOuter = before.outermostAlone(old);
      const int newOuter = after.outermostAlone(now);
      const int oldParent = before.ops[oldOuter].parent;
      if ((oldOuter == old || newOuter == now) &&
          (oldParent == noOp ? noOp : before.twin[oldParent]) == after.ops[newOuter].parent &&
          before.regionNumber(oldOuter) == after.regionNumber(newOuter) && !leftPairedOp(old, oldParent)) {
        before.twin[old] = now;
        after.twin[now] = old;
      }
    }
  }

  /// True if an op between `old` and `outer` is still on the after side, so that `old` was taken out of it.
  bool leftPairedOp(int old, int outer) const {
    for (int holder = before.ops[old].parent; holder != outer; holder = before.ops[holder].parent)
      if (before.ops[holder].partner > before.ops[old].partner)
        return true;
    return false;
  }

  void interleaveOps() {
    flow.ops.reserve(after.ops.size());
    int old = 0;
    const auto addRemovedUpTo = [&](int end) {
      for (; old < before.ops.size() && (old < end || before.twin[old] == noOp); ++old)
        if (before.twin[old] == noOp)
          addOp({old, noOp, Change::Removed});
    };
    addRemovedUpTo(0);
    for (int now = 0; now < after.ops.size(); ++now) {
      const int twin = after.twin[now];
      if (twin == noOp) {
        addOp({noOp, now, Change::Added});
      } else if (!after.ops[now].constant) {
        addRemovedUpTo(twin);
        addOp({twin, now, after.ops[now].change});
        addRemovedUpTo(twin + 1);
      }
    }
    addRemovedUpTo(before.ops.size());
  }

  void addOp(Source source) {
    const WrittenOps &ops = source.after == noOp ? before.ops : after.ops;
    const WrittenOp &written = ops[source.after == noOp ? source.before : source.after];
    if (written.constant)
      return;
    // A folded transpose is one node, which stands for its body too.
    if (written.parent != noOp && ops[written.parent].foldedTranspose) {
      before.flowOp[source.before] = before.flowOp[written.parent];
      return;
    }
    if (source.before != noOp)
      before.flowOp[source.before] = static_cast<int>(flow.ops.size());
    if (source.after != noOp)
      after.flowOp[source.after] = static_cast<int>(flow.ops.size());
    flow.ops.push_back({
        .change = source.change,
        .removedTranspose =
            written.foldedTranspose || (written.transpose && written.change == Change::Removed),
        .moved = source.change != written.change,
        .name = ops.source().spellingOf(written.op),
        .likeness = llvm::hash_combine(written.op->getName(), mlir::TypeRange(written.op->getResultTypes()),
                                       written.op->getNumSuccessors() > 0 ? written.op : nullptr),
        .computesIndex = written.op->getNumResults() == 1 && written.op->getResult(0).getType().isIndex(),
        .takesTensorOrMemRef = llvm::any_of(written.op->getOperandTypes(),
                                            llvm::IsaPred<mlir::TensorType, mlir::BaseMemRefType>),
        .isEmptyTensor = mlir::isa<mlir::tensor::EmptyOp>(written.op),
        .layer = rows.lookup_or(
            written.op, source.before == noOp ? -1 : rows.lookup_or(before.ops[source.before].op, -1)),
        .stage = ops.source().stageOf(written.op),
    });
    sources.push_back(source);
  }

  Operation *operationOf(int op) const {
    return sources[op].after == noOp ? before.ops[sources[op].before].op : after.ops[sources[op].after].op;
  }

  int regionAround(int op) {
    const auto [old, now, change] = sources[op];
    const bool inRemovedOp = old != noOp && before.outermostAlone(old) != old;
    const Half &half = now == noOp || inRemovedOp ? before : after;
    const int index = &half == &before ? old : now;
    if (half.ops[index].parent == noOp)
      return -1;
    const int owner = half.flowOp[half.ops[index].parent];
    const int outer = regionOwnedBy(owner);
    Operation *holder = half.ops[half.ops[index].parent].op;
    if (llvm::count_if(holder->getRegions(), [](mlir::Region &region) { return !region.empty(); }) == 1 &&
        !mlir::isa<mlir::scf::IfOp>(holder))
      return outer;
    const unsigned number = half.regionNumber(index);
    const auto [branch, isNew] = branches.try_emplace({owner, number}, flow.regions.size());
    if (isNew)
      flow.regions.push_back({flow.regions[outer].change, branchLabel(holder, number), outer});
    return branch->second;
  }

  int regionOwnedBy(int op) {
    if (flow.ops[op].ownRegion < 0) {
      const int parent = regionAround(op);
      Operation *owner = operationOf(op);
      const char *label = mlir::isa<mlir::LoopLikeOpInterface>(owner) ? "loop"
                          : mlir::isa<mlir::RegionBranchOpInterface>(owner) && owner->getNumRegions() > 1
                              ? "branch"
                              : "body";
      flow.ops[op].ownRegion = static_cast<int>(flow.regions.size());
      flow.regions.push_back({changeOfPresence(sources[op].before != noOp, sources[op].after != noOp), label,
                              parent, hasElementBody(owner)});
    }
    return flow.ops[op].ownRegion;
  }

  static std::string branchLabel(Operation *owner, unsigned number) {
    if (mlir::isa<mlir::scf::WhileOp>(owner))
      return number == 0 ? "condition" : "do";
    if (mlir::isa<mlir::scf::IfOp, mlir::affine::AffineIfOp>(owner))
      return number == 0 ? "then" : "else";
    return "region " + std::to_string(number);
  }
};

} // namespace

Dataflow dataflowOf(const Matching &matching, const Layering &before, const Layering &after, bool isModel) {
  Dataflow flow = UnionBuilder(*matching, {&before, &after}).build(matching);
  flow.isModel = isModel;
  return flow;
}

} // namespace loupe::analysis

#include "analysis/layers/Layers.h"

#include "analysis/compare/Subsequence.h"
#include "analysis/layers/DescribeLayer.h"
#include "analysis/layers/LayerMarks.h"
#include "analysis/lowering/Lowering.h"

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

bool isBuffer(Type type) { return isa<TensorType, BaseMemRefType>(type); }

/// An op that is neither a layer nor a support op, such as scalar or vector arithmetic, joins its neighbours.
bool isLayer(Operation *op) {
  if (op->getNumRegions() > 0 || isa<CallOpInterface, memref::CopyOp>(op))
    return true;
  const StringRef dialect = op->getName().getDialectNamespace();
  return dialect != "vector" && !isa<tensor::InsertOp>(op) &&
         (llvm::any_of(op->getResultTypes(), isBuffer) ||
          (!op->isRegistered() && llvm::any_of(op->getOperandTypes(), isBuffer)));
}

/// An op of an unknown dialect around known work on arrays, such as IREE's `flow.dispatch.region`. Its last
/// op stands for it among the layers, and has no estimate, so that the function has none.
bool wrapsLayers(Operation *op) {
  if (op->isRegistered() || op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock())
    return false;
  Block &body = op->getRegion(0).front();
  const auto findWork = [](Operation *inner) {
    return inner->isRegistered() && llvm::any_of(inner->getOperandTypes(), isBuffer) ? WalkResult::interrupt()
                                                                                     : WalkResult::advance();
  };
  return !body.empty() && !body.back().isRegistered() && body.walk(findWork).wasInterrupted();
}

void addWorkingOps(mlir::Region &region, const SourceMap &source, SmallVector<Operation *> &ops) {
  for (Operation &op : region.getOps())
    if (wrapsLayers(&op))
      addWorkingOps(op.getRegion(0), source, ops);
    else if (!isSupport(&op) && source.isWritten(&op))
      ops.push_back(&op);
}

/// Returns the top-level ops that do work, or else the function, so that every instruction has a layer.
SmallVector<Operation *> workingOps(FunctionText text) {
  SmallVector<Operation *> ops;
  addWorkingOps(text.function.getFunctionBody(), *text.source, ops);
  if (ops.empty())
    ops.push_back(text.function);
  return ops;
}

void append(Layering &layering, const SourceMap &source, Operation *op) {
  const Range range = *source.rangeOf(op);
  Layer &layer = layering.layers.back();
  if (layering.ops.back().empty())
    layer.range = range;
  layer.range.end = range.end;
  layer.range.endLine = range.endLine;
  layering.ops.back().push_back(op);
  const StringRef own = source.stageOf(op);
  if (own.empty())
    return;
  // A loop around several stages is not a stage itself.
  llvm::SmallSetVector<StringRef, 4> stages;
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    if (const StringRef stage = source.stageOf(inner); !stage.empty() && stage != own)
      stages.insert(stage);
  });
  for (const StringRef stage : stages.empty() ? ArrayRef(own) : stages.getArrayRef())
    if (!llvm::is_contained(layer.stages, stage))
      layer.stages.push_back(stage.str());
}

/// Neighbours with one row become one layer, which copies its description from `prototype`.
void addTo(Layering &layering, const SourceMap &source, Operation *op, const Layer &prototype) {
  if (layering.layers.empty() || layering.layers.back().row != prototype.row) {
    layering.layers.push_back(prototype);
    layering.ops.emplace_back();
  }
  append(layering, source, op);
}

uint64_t hashOfLayer(ArrayRef<Operation *> ops) { return hashOf(ops, DenseMap<Value, unsigned>(), {}); }

/// A mark gives only the kinds of the layers that were fused, so each is the nearest of its kind that is
/// gone.
void findFusedRows(Layering &after, const Layering &before) {
  std::map<int, const Layer *> gone;
  for (const Layer &layer : before.layers)
    if (std::ranges::count(after.layers, layer.row, &Layer::row) == 0)
      gone[layer.row] = &layer;
  for (Layer &host : after.layers)
    for (const std::string &kind : host.fused) {
      const auto distance = [&](const auto &it) {
        return std::pair(it.second->kind != kind, std::abs(it.first - host.row));
      };
      if (const auto nearest = std::ranges::min_element(gone, {}, distance);
          nearest != gone.end() && nearest->second->kind == kind) {
        host.fusedRows.push_back(nearest->first);
        gone.erase(nearest);
      }
    }
}

} // namespace

uint64_t hashOf(ArrayRef<Operation *> ops, DenseMap<Value, unsigned> numbers, ArrayRef<Value> results) {
  llvm::hash_code hash = 0;
  const auto add = [&](ValueRange values) {
    for (const Value value : values)
      hash =
          llvm::hash_combine(hash, numbers.try_emplace(value, numbers.size()).first->second, value.getType());
  };
  for (Operation *top : ops)
    top->walk<WalkOrder::PreOrder>([&](Operation *op) {
      hash = llvm::hash_combine(hash, op->getName(), op->hashProperties());
      for (const NamedAttribute attribute : op->getRawDictionaryAttrs())
        if (!isLayerMark(attribute))
          hash = llvm::hash_combine(hash, attribute);
      add(op->getOperands());
      add(op->getResults());
      for (mlir::Region &region : op->getRegions())
        for (Block &block : region)
          add(block.getArguments());
    });
  add(results);
  return hash;
}

bool Layering::isModel() const {
  SmallVector<Operation *> proper;
  bool hasUnknown = false;
  for (const auto &[layer, each] : llvm::zip_equal(layers, ops)) {
    if ((isLayer(each.front()) || markedLength(each) > 0) && !layer.groupRow)
      proper.push_back(each.front());
    hasUnknown |= !llvm::all_of(each, std::mem_fn(&Operation::isRegistered));
  }
  if (proper.size() != 1 || !isa<linalg::LinalgOp>(proper.front()))
    return proper.size() > 1;
  // Where the function can't be lowered, its layer's own figure is the only one.
  auto function = dyn_cast_if_present<func::FuncOp>(proper.front()->getParentOp());
  return hasUnknown || !function || holdsOpaqueType(function.getFunctionType());
}

DenseMap<int, int> Layering::hostRows() const {
  DenseMap<int, int> hosts;
  for (const Layer &host : layers)
    for (const int member : host.fusedRows)
      hosts[member] = host.row;
  return hosts;
}

bool isSupport(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>() || (op->hasTrait<OpTrait::ReturnLike>()))
    return true;
  // A slice that is returned has to be copied.
  if (isa<tensor::ExtractSliceOp>(op))
    return llvm::none_of(op->getUsers(),
                         [](Operation *user) { return user->hasTrait<OpTrait::ReturnLike>(); });
  return isa<tensor::EmptyOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::CastOp, tensor::DimOp,
             memref::AllocOp, memref::AllocaOp, memref::DeallocOp, memref::GetGlobalOp, memref::DimOp,
             memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp, memref::CastOp,
             memref::ReinterpretCastOp, bufferization::ToBufferOp, bufferization::ToTensorOp>(op);
}

Layering layersOf(FunctionText function) {
  Layering layering;
  bool afterScalar = false;
  const SmallVector<Operation *> working = workingOps(function);
  size_t markedEnd = 0;
  for (const auto [index, op] : llvm::enumerate(working)) {
    const bool continuesMark = index < markedEnd;
    if (!continuesMark)
      markedEnd = index + markedLength(ArrayRef(working).drop_front(index));
    const bool scalar = index >= markedEnd && !isLayer(op);
    if (!continuesMark && (!std::exchange(afterScalar, scalar) || !scalar ||
                           layering.ops.back().back()->getParentOp() != op->getParentOp())) {
      layering.layers.push_back(
          {.line = function.source->rangeOf(op)->line, .row = static_cast<int>(layering.ops.size())});
      layering.ops.emplace_back();
    }
    append(layering, *function.source, op);
  }
  for (auto [layer, ops] : llvm::zip_equal(layering.layers, layering.ops)) {
    describeLayer(layer, ops, *function.source);
    if (ops.size() == 1 && isa<linalg::FillOp>(ops.front()))
      layer.groupRow = layer.row + 1;
  }
  return layering;
}

Layering layersByOrigin(FunctionText version, const Layering &input) {
  Layering layering;
  const auto holderOf = [&](std::optional<int64_t> origin) -> const Layer * {
    const auto holder =
        llvm::partition_point(input.layers, [&](const Layer &it) { return it.range.end <= origin; });
    return origin && holder != input.layers.end() && holder->range.begin <= origin ? &*holder : nullptr;
  };
  const Layer *prototype = &input.layers.front();
  for (Operation *op : workingOps(version)) {
    // An op that came from no layer, such as a copy that bufferization made, stays with the one before it.
    if (const Layer *holder = holderOf(version.source->originOf(op)))
      prototype = holder;
    addTo(layering, *version.source, op, *prototype);
  }
  for (const Layer &member : input.layers)
    if (const Layer *host = holderOf(version.source->fusedInto(version.function, member.range.begin)))
      if (const auto layer = std::ranges::find(layering.layers, host->row, &Layer::row);
          layer != layering.layers.end() && host != &member) {
        layer->fusedRows.push_back(member.row);
        if (!member.groupRow)
          layer->fused.push_back(member.kind);
      }
  return layering;
}

Layering layersByLikeness(FunctionText after, const Layering &before) {
  const Layering own = layersOf(after);
  std::vector<std::pair<int, int>> anchors = commonSubsequence(llvm::map_to_vector(before.ops, hashOfLayer),
                                                               llvm::map_to_vector(own.ops, hashOfLayer));
  anchors.emplace_back(before.layers.size(), own.layers.size());

  Layering layering;
  int nextRow = static_cast<int>(before.layers.size());
  const auto add = [&](int index, const Layer &prototype) {
    for (Operation *op : own.ops[index])
      addTo(layering, *after.source, op, prototype);
    if (prototype.fused.empty())
      llvm::append_range(layering.layers.back().fused, own.layers[index].fused);
  };
  for (auto [old, now] = std::pair(0, 0); const auto &[oldEnd, nowEnd] : anchors) {
    const ArrayRef<Layer> replaced = ArrayRef(before.layers).slice(old, oldEnd - old);
    for (int index = now; index < nowEnd; ++index) {
      Layer layer = own.layers[index];
      // Of one name, such as a fill and its pooling, the last is the one that matters.
      const auto named = llvm::find_if(llvm::reverse(replaced), [&](const Layer &it) {
        return !layer.label.empty() && it.label == layer.label;
      });
      layer.row = nextRow;
      layering.isGuessed |= oldEnd - old != nowEnd - now && named == replaced.rend() &&
                            llvm::count_if(replaced, [](const Layer &it) { return !it.groupRow; }) > 1;
      nextRow += replaced.empty();
      add(index, replaced.empty()               ? layer
                 : oldEnd - old == nowEnd - now ? replaced[index - now]
                 : named != replaced.rend()     ? *named
                                                : replaced.back());
    }
    if (nowEnd < std::ssize(own.layers))
      add(nowEnd, before.layers[oldEnd]);
    old = oldEnd + 1;
    now = nowEnd + 1;
  }
  findFusedRows(layering, before);
  return layering;
}

void markDifferences(Layering &side, const Layering &other, bool Layer::*mark) {
  DenseSet<std::pair<int, uint64_t>> known;
  for (const auto &[layer, ops] : llvm::zip_equal(other.layers, other.ops))
    known.insert({layer.row, hashOfLayer(ops)});
  for (auto [layer, ops] : llvm::zip_equal(side.layers, side.ops))
    layer.*mark = !known.contains({layer.row, hashOfLayer(ops)});
}

} // namespace loupe::analysis

#include "passes/nest/Map.h"

#include "passes/nest/BlockEmitter.h"

using namespace mlir;

namespace loupe::passes {
namespace {

LoopNest simplified(ArrayRef<int64_t> extents, const View &output, const Expression &value) {
  LoopNest nest{.extents = llvm::to_vector(extents), .output = output, .epilogue = value};
  nest.simplify();
  return nest;
}

/// Where most inputs run across the output's rows, the loop that they run along.
std::optional<unsigned> crossingLoop(LoopNest &nest) {
  const SmallVector<unsigned> loops = nest.parallelLoops();
  const auto misfits = [&](unsigned loop) {
    return llvm::count_if(nest.leaves(), [&](View *it) { return it->uses(loop) && !it->isLoadable(loop); });
  };
  if (loops.empty())
    return std::nullopt;
  for (const unsigned loop : llvm::reverse(loops))
    if (misfits(loop) < misfits(loops.back()) &&
        llvm::any_of(nest.leaves(), [&](View *it) { return it->stepAlong(loop) == 1; }))
      return loop;
  return std::nullopt;
}

BlockShape shapeOfMap(LoopNest &nest, const Core &core) {
  BlockShape shape{.steps = SmallVector<int64_t>(nest.extents.size(), 1)};
  const SmallVector<unsigned> loops = nest.parallelLoops();
  if (loops.empty() || !nest.epilogue.isVectorizable())
    return shape;
  const int64_t bits = nest.epilogue.widestBits();
  shape.laneLoop = loops.back();
  shape.lanes = core.vectorBits / bits * (nest.epilogue.nodes.size() == 1 ? 8 : 4);
  if (const std::optional<unsigned> crossing = crossingLoop(nest)) {
    // A block reads and writes whole cache lines, and all its rows fit the registers.
    constexpr int64_t mostRows = 16;
    shape.rowLoop = std::exchange(shape.laneLoop, crossing);
    shape.steps[*shape.rowLoop] = std::min(nest.extents[*shape.rowLoop], mostRows);
    shape.lanes = core.memory.lineBytes * 8 / bits;
    shape.interleaved = 2;
  }
  shape.lanes = shape.steps[*shape.laneLoop] =
      std::clamp<int64_t>(shape.lanes, 1, nest.extents[*shape.laneLoop]);
  return shape;
}

} // namespace

bool needsTranspose(ArrayRef<int64_t> extents, const View &output, const Expression &value) {
  LoopNest nest = simplified(extents, output, value);
  return crossingLoop(nest).has_value();
}

Value emitMap(Emitter &emitter, ArrayRef<int64_t> extents, const View &output, const Expression &value,
              const Core &core) {
  LoopNest nest = simplified(extents, output, value);
  const BlockShape shape = shapeOfMap(nest, core);
  SmallVector<unsigned> order = nest.parallelLoops();
  // The innermost loop follows the inputs' rows, so that the prefetcher can.
  std::ranges::stable_partition(order, [&](unsigned loop) { return loop != shape.laneLoop; });
  Cursor cursor(emitter, extents.size());
  BlockEmitter block(cursor, nest, shape);
  return block.close(cursor.nest(order, nest.extents, shape.steps, carriedFor(nest.output.array),
                                 [&](ValueRange carried) { return block.finish({}, carried); }));
}

View allocateOver(Emitter &emitter, const LoopNest &nest, function_ref<bool(unsigned)> isUsed, Type element) {
  Subscripts subscripts;
  SmallVector<OpFoldResult> sizes;
  for (const unsigned loop : llvm::filter_to_vector(nest.parallelLoops(), isUsed)) {
    subscripts.push_back({{loop}});
    sizes.push_back(emitter.foldedValueOf({{}, nest.extents[loop]}));
  }
  return {emitter.allocate(nest.output.array, sizes, element), subscripts};
}

void hoistInvariants(Emitter &emitter, LoopNest &nest, const Core &core) {
  Expression &epilogue = nest.epilogue;
  const SmallVector<unsigned> loops = nest.parallelLoops();
  std::vector<llvm::SmallBitVector> varies;
  for (const Expression::Node &node : epilogue.nodes) {
    llvm::SmallBitVector own(nest.extents.size());
    for (const unsigned loop : loops)
      own[loop] = node.isSum() || (node.view && node.view->uses(loop));
    for (const unsigned operand : node.operands)
      own |= varies[operand];
    varies.push_back(own);
  }
  for (const auto &[user, node] : llvm::enumerate(epilogue.nodes))
    for (const unsigned operand : node.operands) {
      Expression::Node &invariant = epilogue.nodes[operand];
      // A vector packs the elements of a mask, and memory does not.
      if (!invariant.op || varies[operand].none() || varies[operand] == varies[user] ||
          llvm::errorToBool(checkElement(invariant.type)))
        continue;
      View view =
          allocateOver(emitter, nest, [&](unsigned it) { return varies[operand][it]; }, invariant.type);
      view.array = emitMap(emitter, nest.extents, view, epilogue.prunedTo(operand), core);
      invariant = Expression(view).result();
    }
  epilogue = epilogue.prunedTo(epilogue.nodes.size() - 1);
}

} // namespace loupe::passes

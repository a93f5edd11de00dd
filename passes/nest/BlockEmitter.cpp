#include "passes/nest/BlockEmitter.h"

#include "passes/emit/Provenance.h"

using namespace mlir;

namespace loupe::passes {

BlockEmitter::BlockEmitter(Cursor &cursor, LoopNest &nest, BlockShape shape)
    : cursor(cursor), emitter(cursor.emitter), nest(nest), shape(std::move(shape)),
      wholeOutput(nest.output.array) {
  const std::optional<unsigned> folded = this->shape.foldedLoop;
  SmallVector<View *> views = nest.leaves();
  views.insert(views.begin(), &nest.output);
  for (View *view : views) {
    const size_t rank = view->shape.size();
    if (folded && rank > 1 && view->dimOf(*folded) == rank - 2 && canFlatten(view->array))
      view->collapse(rank - 1);
    // A sum that starts from the output itself is updated in place.
    const bool isOutput = view != &nest.output && view->array == wholeOutput &&
                          view->groups == nest.output.groups && view->subscripts == nest.output.subscripts;
    view->array = isOutput ? nest.output.array : emitter.collapse(view->array, view->groups);
    if (!holdsVectors(*view, /*isWritten=*/view == &nest.output))
      buffers[view] = makeBuffer(*view);
  }
}

bool BlockEmitter::holdsVectors(const View &view, bool isWritten) const {
  const std::optional<unsigned> lane = shape.laneLoop, folded = shape.foldedLoop;
  if (!lane || (!view.uses(*lane) && (!folded || !view.uses(*folded))))
    return true;
  if (folded)
    return view.stepAlong(*lane) == 1 && view.stepAlong(*folded) == nest.extents[*lane];
  return isWritten ? view.stepAlong(*lane) == 1 : view.isLoadable(*lane);
}

SmallVector<unsigned> BlockEmitter::loopsOf(const View &view) const {
  SmallVector<unsigned> loops;
  if (shape.rowLoop && view.uses(*shape.rowLoop))
    loops.push_back(*shape.rowLoop);
  if (shape.foldedLoop)
    loops.push_back(*shape.foldedLoop);
  loops.push_back(*shape.laneLoop);
  return loops;
}

View BlockEmitter::makeBuffer(const View &view) {
  Subscript terms;
  int64_t size = 1;
  const SmallVector<unsigned> loops = loopsOf(view);
  for (const unsigned loop : llvm::reverse(loops))
    terms.push_back({loop, std::exchange(size, size * shape.steps[loop]), /*startFactor=*/0});
  View buffer(emitter.allocate(view.array, {emitter.foldedValueOf({{}, size})}, view.element()), {terms});
  buffer.isScratch = true;
  return buffer;
}

SmallVector<Slot> BlockEmitter::vectorsOf(std::optional<unsigned> rows) const {
  const int64_t width = shape.laneLoop ? cursor.pieces[*shape.laneLoop].size : 1;
  SmallVector<Slot> vectors;
  for (Offsets offsets : cursor.tripsOf(rows ? ArrayRef(*rows) : ArrayRef<unsigned>()))
    for (int64_t first = 0; first < width; first += shape.lanes) {
      if (shape.laneLoop)
        offsets[*shape.laneLoop] = first;
      vectors.push_back({offsets, std::min(shape.lanes, width - first)});
    }
  return vectors;
}

SmallVector<Slot> BlockEmitter::slots() const {
  SmallVector<Slot> all = vectorsOf(shape.rowLoop);
  for (Slot &slot : all)
    slot.lanes *= shape.foldedLoop ? cursor.pieces[*shape.foldedLoop].size : 1;
  return all;
}

Value BlockEmitter::spread(Value value, int64_t lanes) {
  if (!shape.laneLoop || isa<VectorType>(value.getType()))
    return value;
  return emitter.broadcast(value, lanes);
}

Expression BlockEmitter::readable(const Expression &expression, ValueRange carried) {
  Expression result = expression;
  for (auto [node, own] : llvm::zip_equal(expression.nodes, result.nodes)) {
    if (!node.view)
      continue;
    if (node.view->array == nest.output.array && node.view->subscripts == nest.output.subscripts)
      own.view->array = arrayIn(carried, node.view->array);
    if (const auto *staged = buffers.find(&*node.view); staged != buffers.end()) {
      const View &buffer = staged->second;
      const Values filled = cursor.copy(*own.view, buffer, loopsOf(*node.view), carriedFor(buffer.array));
      (own.view = buffer)->array = arrayIn(filled, buffer.array);
    }
  }
  return result;
}

Value BlockEmitter::evaluate(const Expression::Node &node, const Slot &slot, Values operands) {
  if (node.view)
    return cursor.read(*node.view, slot.offsets, shape.laneLoop, slot.lanes);
  if (!node.op)
    return node.scalar ? node.scalar : emitter.constant(node.constant);
  if (llvm::any_of(ValueRange(operands).getTypes(), llvm::IsaPred<VectorType>))
    for (Value &operand : operands)
      operand = spread(operand, slot.lanes);
  return emitter.createLike(node.op, operands, node.type);
}

Values BlockEmitter::evaluate(const Expression &expression, ValueRange sums) {
  const SmallVector<Slot> all = slots();
  std::vector<Values> values(expression.nodes.size(), Values(all.size()));
  // Slots that need the same value share it.
  std::map<SmallVector<intptr_t>, Value> known;
  for (size_t first = 0; first < all.size(); first += shape.interleaved)
    for (const auto &[number, node] : llvm::enumerate(expression.nodes))
      for (const size_t index : llvm::seq(first, std::min(first + shape.interleaved, all.size()))) {
        const Slot &slot = all[index];
        const Values operands =
            llvm::map_to_vector(node.operands, [&](unsigned it) { return values[it][index]; });
        const bool isVector = node.view && shape.laneLoop && node.view->uses(*shape.laneLoop);
        SmallVector<intptr_t> key = {static_cast<intptr_t>(number), isVector ? slot.lanes : 0};
        for (const Value operand : operands)
          key.push_back(reinterpret_cast<intptr_t>(operand.getAsOpaquePointer()));
        for (const auto &[loop, offset] : llvm::enumerate(slot.offsets))
          key.push_back(node.view && node.view->uses(loop) ? offset : 0);
        Value &value = known[key];
        values[number][index] = value = node.isSum() ? sums[index]
                                        : value      ? value
                                                     : evaluate(node, slot, operands);
      }
  for (auto [value, slot] : llvm::zip_equal(values.back(), all))
    value = spread(value, slot.lanes);
  return values.back();
}

Values BlockEmitter::start(ValueRange carried) { return evaluate(readable(nest.start, carried), {}); }

Values BlockEmitter::finish(ValueRange sums, ValueRange carried) {
  const Values values = evaluate(readable(nest.epilogue, carried), sums);
  const auto *staged = buffers.find(&nest.output);
  View target = staged == buffers.end() ? nest.output : staged->second;
  Values written = staged == buffers.end() ? Values(carried) : carriedFor(target.array);
  for (const auto &[slot, value] : llvm::zip_equal(slots(), values))
    written = cursor.write(value, target, slot.offsets, written);
  if (staged == buffers.end())
    return written;
  target.array = arrayIn(written, target.array);
  return cursor.copy(target, nest.output, loopsOf(nest.output), carried);
}

Value BlockEmitter::close(ValueRange carried) {
  for (const View &buffer : llvm::make_second_range(buffers))
    emitter.release(buffer.array);
  return carried.empty() ? wholeOutput
                         : emitter.expand(carried.front(), nest.output.groups, shapeOf(wholeOutput));
}

} // namespace loupe::passes

#include "passes/nest/PaddedTiles.h"

#include "passes/nest/Cursor.h"
#include "passes/nest/Map.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

using namespace mlir;

namespace loupe::passes {
namespace {

/// Takes the outermost loops first, and never cuts a row.
SmallVector<int64_t> tileSteps(const LoopNest &nest, const View &input, int64_t bytes) {
  // Neighbouring tiles of a window's rows overlap, and this many trips keep that share small.
  constexpr int64_t fewestSlidingTrips = 8;
  SmallVector<int64_t> steps = nest.extents;
  const auto fits = [&] {
    return llvm::product_of(input.span(steps)) * bitsOf(input.element()) / 8 <= bytes;
  };
  SmallVector<unsigned> loops = llvm::filter_to_vector(
      nest.parallelLoops(), [&](unsigned it) { return input.uses(it) && !input.stepAlong(it); });
  std::ranges::stable_sort(loops, {}, [&](unsigned loop) { return input.dimOf(loop); });
  for (const unsigned loop : loops) {
    const int64_t extent = nest.extents[loop];
    const bool slides = llvm::any_of(input.subscripts[*input.dimOf(loop)], [&](Term term) {
      return !nest.output.uses(term.loop) && nest.extents[term.loop] > 1;
    });
    const int64_t least = std::min(extent, slides ? fewestSlidingTrips : 1);
    int64_t &step = steps[loop];
    while (step > least && !fits())
      step = std::max(least, step - std::max<int64_t>(step / 16, 1));
    // A remainder would need a kernel of its own.
    for (int64_t even = step; 2 * even > step; --even)
      if (extent % even == 0)
        step = std::exchange(even, 0);
    if (slides || fits())
      break;
  }
  return steps;
}

} // namespace

Value allocateTile(Emitter &emitter, const Padding &padding, ArrayRef<int64_t> shape, const Core &core) {
  const Value tile =
      emitter.allocate(padding.source, getAsIndexOpFoldResult(emitter.rewriter.getContext(), shape),
                       padding.value.result().type);
  return emitMap(emitter, shape, {tile, identitySubscripts(shape.size())}, padding.value, core);
}

Value copyToTile(Emitter &emitter, const Padding &padding, ArrayRef<std::optional<Index>> origin,
                 ArrayRef<int64_t> sizes, Value tile, const Core &core) {
  const ArrayRef<int64_t> sourceShape = shapeOf(padding.source);
  View from(padding.source, identitySubscripts(sizes.size())), to(tile, from.subscripts);
  SmallVector<int64_t> extents(sizes);
  // Along these dimensions, only the running code knows which rows are padding.
  SmallVector<unsigned> tested;
  for (const auto &[dim, low, size] : llvm::enumerate(padding.low, sourceShape)) {
    if (!origin[dim]) {
      extents[dim] = std::min(size, sizes[dim] - low);
      to.advance(dim, {{}, low});
      continue;
    }
    from.advance(dim, *origin[dim] + -low);
    if (low > 0 || padding.high[dim] > 0)
      tested.push_back(dim);
  }
  if (llvm::any_of(extents, [](int64_t extent) { return extent <= 0; }))
    return tile;

  const auto outer = llvm::to_vector(llvm::seq<unsigned>(tested.empty() ? 0 : tested.back() + 1));
  Cursor cursor(emitter, sizes.size());
  const auto copyRow = [&](ValueRange carried) -> Values {
    LoopNest row{.extents = extents, .output = to, .epilogue = Expression(from)};
    row.output.array = carried.front();
    for (const unsigned dim : outer)
      row.restrictTo(dim, cursor.pieces[dim]);
    Value isInside;
    for (const unsigned dim : tested) {
      const Values sides = emitter.valuesOf(
          {emitter.add(*origin[dim] + -padding.low[dim], cursor.pieces[dim].start), {{}, sourceShape[dim]}});
      const Value own = emitter.create<arith::CmpIOp>(arith::CmpIPredicate::ult, sides[0], sides[1]);
      isInside = isInside ? emitter.create<arith::AndIOp>(isInside, own) : own;
    }
    if (!isInside)
      return {emitMap(emitter, row.extents, row.output, row.epilogue, core)};
    auto branch = emitter.create<scf::IfOp>(tile.getType(), isInside, /*withElseRegion=*/true);
    const OpBuilder::InsertionGuard guard(emitter.rewriter);
    for (const bool copies : {true, false}) {
      emitter.rewriter.setInsertionPointToStart(copies ? branch.thenBlock() : branch.elseBlock());
      emitter.create<scf::YieldOp>(
          emitMap(emitter, row.extents, row.output, copies ? row.epilogue : padding.value, core));
    }
    return branch.getResults();
  };
  return cursor.nest(outer, extents, SmallVector<int64_t>(sizes.size(), 1), tile, copyRow).front();
}

Value forEachTile(Emitter &emitter, const LoopNest &nest, int64_t bytes, const Core &core,
                  function_ref<Value(LoopNest)> body) {
  const auto *padded = llvm::find_if(nest.inputs, [](const Input &it) { return it.padding.has_value(); });
  const Input &input = padded == nest.inputs.end() ? nest.inputs.front() : *padded;
  const SmallVector<int64_t> steps = tileSteps(nest, input, bytes);
  const SmallVector<unsigned> loops = llvm::filter_to_vector(
      nest.parallelLoops(), [&](unsigned loop) { return steps[loop] < nest.extents[loop]; });
  Values arrays = {nest.output.array};
  if (input.padding)
    arrays.push_back(allocateTile(emitter, *input.padding, input.span(steps), core));

  Cursor cursor(emitter, steps.size());
  const auto emitTile = [&](ValueRange carried) -> Values {
    LoopNest tile = nest;
    tile.writeTo(carried.front());
    for (const unsigned loop : loops)
      tile.restrictTo(loop, cursor.pieces[loop]);
    if (!input.padding)
      return {body(tile)};
    const Indices position = cursor.positionIn(input, Offsets(steps.size()));
    SmallVector<std::optional<Index>> origin(position.size());
    for (const unsigned loop : loops)
      origin[*input.dimOf(loop)] = position[*input.dimOf(loop)];
    const Value copied =
        copyToTile(emitter, *input.padding, origin, input.span(tile.extents), carried.back(), core);
    Input &own = tile.inputs[padded - nest.inputs.begin()];
    static_cast<View &>(own) = {copied, input.subscripts};
    own.padding.reset();
    return {body(tile), copied};
  };
  return cursor.nest(loops, nest.extents, steps, arrays, emitTile).front();
}

} // namespace loupe::passes

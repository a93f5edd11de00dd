#include "passes/nest/Cursor.h"

#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes {

Values Cursor::nest(ArrayRef<unsigned> loops, ArrayRef<int64_t> extents, ArrayRef<int64_t> steps,
                    ValueRange carried, Body body) {
  if (loops.empty())
    return body(carried);
  const unsigned loop = loops.front();
  return emitter.forEachPiece({{}, extents[loop]}, steps[loop], Tail::OneByOne, carried,
                              [&](const Piece &piece, ValueRange inner) {
                                pieces[loop] = piece;
                                Values results = nest(loops.drop_front(), extents, steps, inner, body);
                                pieces[loop] = {};
                                return results;
                              });
}

SmallVector<Offsets> Cursor::tripsOf(ArrayRef<unsigned> loops) const {
  SmallVector<Offsets> trips = {Offsets(pieces.size())};
  for (const unsigned loop : loops) {
    SmallVector<Offsets> longer;
    for (const Offsets &trip : trips)
      for (const int64_t offset : llvm::seq(pieces[loop].size))
        longer.emplace_back(trip)[loop] = offset;
    trips = std::move(longer);
  }
  return trips;
}

Indices Cursor::positionIn(const View &view, const Offsets &offsets) {
  Indices position(view.subscripts.size());
  for (const auto &[dim, by, factor] : view.shifts)
    position[dim] = emitter.add(position[dim], emitter.scale(by, factor));
  for (auto [index, subscript] : llvm::zip_equal(position, view.subscripts))
    for (const auto [loop, factor, startFactor] : subscript) {
      index = emitter.add(index, emitter.scale(pieces[loop].start, startFactor));
      index = emitter.add(index, emitter.scale(trips[loop] + offsets[loop], factor));
    }
  return position;
}

Value Cursor::read(const View &view, const Offsets &offsets, std::optional<unsigned> loop, int64_t lanes) {
  const Indices at = positionIn(view, offsets);
  if (!loop || !view.uses(*loop))
    return emitter.load(view.array, emitter.valuesOf(at));
  const int64_t step = *view.stepAlong(*loop);
  const auto picks = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) { return lane * step; });
  // LLVM makes a strided load of this gather.
  if (view.isScratch && !view.isLoadable(*loop) && lanes > 1) {
    const auto type = VectorType::get(lanes, view.element());
    return emitter.create<vector::GatherOp>(type, view.array, emitter.valuesOf(at),
                                            emitter.constant(emitter.rewriter.getI64VectorAttr(picks)),
                                            emitter.mask({{}, lanes}, lanes), emitter.poison(type));
  }
  const Value span = emitter.read(view.array, at, picks.back() + 1);
  return step == 1 || lanes == 1 ? span : emitter.create<vector::ShuffleOp>(span, span, picks);
}

Values Cursor::write(Value value, const View &view, const Offsets &offsets, ValueRange carried) {
  const Indices at = positionIn(view, offsets);
  const Value array = arrayIn(carried, view.array);
  return isa<VectorType>(value.getType()) ? emitter.write(value, array, at)
                                          : emitter.store(value, array, emitter.valuesOf(at));
}

/// Without a vector loop, LLVM makes strided loads of the innermost one. No loop is unrolled: MLIR bufferizes
/// a chain of loops in time exponential in its length.
Values Cursor::copy(const View &from, const View &to, ArrayRef<unsigned> loops, ValueRange carried) {
  const auto *along = llvm::find_if(loops, [&](unsigned loop) {
    return pieces[loop].size > 1 && to.stepAlong(loop) == 1 &&
           (from.isScratch ? from.uses(loop) : from.isLoadable(loop));
  });
  const std::optional<unsigned> laneLoop = along == loops.end() ? std::nullopt : std::optional(*along);
  const auto sizes = llvm::map_to_vector(pieces, [](const Piece &piece) { return piece.size; });
  const Offsets none(sizes.size());
  Cursor within(emitter, sizes.size());
  return within.nest(llvm::filter_to_vector(loops, [&](unsigned loop) { return loop != laneLoop; }), sizes,
                     SmallVector<int64_t>(sizes.size(), 1), carried, [&](ValueRange written) {
                       Cursor at = *this;
                       for (const unsigned loop : loops)
                         at.trips[loop] = within.pieces[loop].start;
                       return at.write(at.read(from, none, laneLoop, laneLoop ? sizes[*laneLoop] : 1), to,
                                       none, written);
                     });
}

} // namespace loupe::passes

#include "passes/products/Cursor.h"

#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes::products {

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
  for (auto [index, subscript] : llvm::zip_equal(position, view.subscripts))
    for (const auto [loop, factor] : subscript)
      index = emitter.add(index, emitter.scale(pieces[loop].start + offsets[loop], factor));
  return position;
}

Value Cursor::read(const View &view, const Offsets &offsets, std::optional<unsigned> loop, int64_t lanes) {
  const Indices at = positionIn(view, offsets);
  if (!loop || !view.uses(*loop))
    return emitter.load(view.array, emitter.valuesOf(at));
  const int64_t step = *view.stepAlong(*loop);
  const Value span = emitter.read(view.array, at, (lanes - 1) * step + 1);
  if (step == 1 || lanes == 1)
    return span;
  return emitter.create<vector::ShuffleOp>(
      span, span, llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) { return lane * step; }));
}

} // namespace loupe::passes::products

// Where a product's loops stand, and the elements that its arrays have there.
#pragma once

#include "passes/products/Product.h"

namespace loupe::passes::products {

/// For each loop, trips past the start of its piece.
using Offsets = llvm::SmallVector<int64_t, 8>;

class Cursor {
public:
  Cursor(Emitter &emitter, size_t loops) : emitter(emitter), pieces(loops) {}

  using Body = llvm::function_ref<Values(mlir::ValueRange carried)>;
  /// Runs `body` inside the loops, with `pieces` set.
  Values nest(llvm::ArrayRef<unsigned> loops, llvm::ArrayRef<int64_t> extents, llvm::ArrayRef<int64_t> steps,
              mlir::ValueRange carried, Body body);
  /// Every trip of the loops' pieces, with the last loop changing fastest.
  llvm::SmallVector<Offsets> tripsOf(llvm::ArrayRef<unsigned> loops) const;

  Indices positionIn(const View &view, const Offsets &offsets);
  /// The elements of `lanes` trips of a loop, where `isLoadable`. If the view does not use the loop, a
  /// scalar.
  mlir::Value read(const View &view, const Offsets &offsets, std::optional<unsigned> loop, int64_t lanes);

  Emitter &emitter;
  llvm::SmallVector<Piece> pieces;
};

} // namespace loupe::passes::products

// Where the loops of a nest stand, and the elements that its arrays have there.
#pragma once

#include "passes/nest/View.h"

namespace loupe::passes {

/// For each loop, trips past the start of its piece.
using Offsets = llvm::SmallVector<int64_t, 8>;

class Cursor {
public:
  Cursor(Emitter &emitter, size_t loops) : emitter(emitter), pieces(loops), trips(loops) {}

  using Body = llvm::function_ref<Values(mlir::ValueRange carried)>;
  /// Runs `body` inside the loops, with `pieces` set.
  Values nest(llvm::ArrayRef<unsigned> loops, llvm::ArrayRef<int64_t> extents, llvm::ArrayRef<int64_t> steps,
              mlir::ValueRange carried, Body body);
  /// Every trip of the loops' pieces, with the last loop changing fastest.
  llvm::SmallVector<Offsets> tripsOf(llvm::ArrayRef<unsigned> loops) const;

  Indices positionIn(const View &view, const Offsets &offsets);
  /// The elements of `lanes` trips of a loop that runs along the view's rows. If the view does not use the
  /// loop, a scalar.
  mlir::Value read(const View &view, const Offsets &offsets, std::optional<unsigned> loop, int64_t lanes);
  /// Takes a vector or a scalar. `carried` has the array as it was last written, if it is a tensor.
  Values write(mlir::Value value, const View &view, const Offsets &offsets, mlir::ValueRange carried);
  /// Copies the current pieces of the loops, between views that may run along different ones.
  Values copy(const View &from, const View &to, llvm::ArrayRef<unsigned> loops, mlir::ValueRange carried);

  Emitter &emitter;
  llvm::SmallVector<Piece> pieces;

private:
  /// While `copy` loops inside the pieces, how far each loop is into its own.
  Indices trips;
};

} // namespace loupe::passes

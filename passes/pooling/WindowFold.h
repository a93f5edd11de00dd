// One step of `rows`: loads the windows of a few vectors of outputs, and combines each.
#pragma once

#include "passes/pooling/Reduction.h"
#include "passes/pooling/RowsPlan.h"

#include <map>

namespace loupe::passes::pooling {

struct Step {
  /// The input position of the first window's first element. For `Planes`, batch and channel are one
  /// number, in the channel's place.
  Indices origin;
  /// Neighbours along the last axis but one.
  int64_t vectors = 1;
  int64_t lanes = 1;
  /// For a masked tail: how many lanes exist.
  std::optional<Index> active;
};

class WindowFold {
public:
  /// `input` is the op's, flattened to 1-D for `Planes`.
  WindowFold(Emitter &emitter, const PoolingOp &pooling, const RowsPlan &plan, mlir::Value input, Step step);

  /// The step's vectors. `startOf` gives one of them as `outs` has it, and is asked as late as can be.
  Values run(llvm::function_ref<Partial(int64_t vector)> startOf);

  /// For a load of `length` that feeds the lanes; null if all of them exist.
  mlir::Value maskFor(int64_t length, int64_t stride = 1);

private:
  using Offsets = llvm::SmallVector<int64_t, 5>;
  /// One load along the last axis, and the window positions that are picked from it.
  struct Load {
    int64_t offset = 0;
    int64_t length = 0;
    Offsets phases;
  };

  void foldFrom(unsigned dim);
  void foldUnrolled();
  void foldAlongWindow();
  llvm::SmallVector<Load> loadsOfRow() const;
  /// The offsets of a vector's unrolled window rows, in the op's order.
  llvm::SmallVector<Offsets> rowsOf(int64_t vector) const;
  Partial foldRows(Partial sofar, llvm::ArrayRef<Offsets> rows);
  Partial foldRowsFirst(llvm::ArrayRef<Offsets> rows);
  Partial tap(const Offsets &row, const Load &which, int64_t phase);
  Indices positionOf(const Offsets &offsets);
  mlir::Value load(Offsets row, const Load &which);
  /// So many lanes, `stride` apart.
  Partial pick(const Partial &from, int64_t first, int64_t lanes, int64_t stride);
  mlir::Value gather(llvm::ArrayRef<Index> at);
  mlir::Value makeGatherOffsets();

  Emitter &emitter;
  const PoolingOp &pooling;
  const RowsPlan &plan;
  Reduction reduction;
  mlir::Value input;
  Step step;
  mlir::Value gatherOffsets;

  llvm::SmallVector<Partial> partials;
  /// The part of the window that is unrolled here.
  llvm::SmallVector<Piece, 5> window;
  /// What the vectors of a step share: loads and their picks, by position.
  std::map<std::pair<Offsets, int64_t>, mlir::Value> loaded;
  std::map<Offsets, Partial> taps;
};

} // namespace loupe::passes::pooling

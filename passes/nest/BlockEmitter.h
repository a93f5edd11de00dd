// A block is the outputs that are held in registers at once: a few rows, times a few vectors. This emits what
// is done for each output of a block, before and after its reduction.
#pragma once

#include "passes/nest/Cursor.h"
#include "passes/nest/LoopNest.h"

namespace loupe::passes {

struct BlockShape {
  /// The loop whose trips a vector holds. Without one, the outputs are scalars.
  std::optional<unsigned> laneLoop;
  /// Where that loop is short, a vector holds it whole for several trips of this one.
  std::optional<unsigned> foldedLoop;
  std::optional<unsigned> rowLoop;
  int64_t lanes = 1;
  /// The trips of each loop that one block takes.
  llvm::SmallVector<int64_t> steps;
  /// The slots whose epilogues are emitted together. More hide latency, and need more registers.
  size_t interleaved = 1;
};

/// One vector of a block, or one scalar.
struct Slot {
  Offsets offsets;
  int64_t lanes = 1;
};

class BlockEmitter {
public:
  /// Collapses the output and the leaves of `nest`, which must outlive this. Call it ahead of the loops.
  BlockEmitter(Cursor &cursor, LoopNest &nest, BlockShape shape);

  /// Those of the cursor's pieces.
  llvm::SmallVector<Slot> slots() const;
  /// For each trip of `rows`, the vectors that cover the lane loop's piece.
  llvm::SmallVector<Slot> vectorsOf(std::optional<unsigned> rows) const;
  /// A scalar becomes a vector of `lanes`, if the outputs are vectors.
  mlir::Value spread(mlir::Value value, int64_t lanes);

  /// `carried` has the output as it was last written, which the start may read.
  Values start(mlir::ValueRange carried);
  /// Writes the epilogue of the sums.
  Values finish(mlir::ValueRange sums, mlir::ValueRange carried);
  /// Call this after the loops. Returns the output in the shape that it had.
  mlir::Value close(mlir::ValueRange carried);

private:
  bool holdsVectors(const View &view, bool isWritten) const;
  View makeBuffer(const View &view);
  llvm::SmallVector<unsigned> loopsOf(const View &view) const;
  /// Fills the buffers that the expression needs, and gives one that reads from those.
  Expression readable(const Expression &expression, mlir::ValueRange carried);
  mlir::Value evaluate(const Expression::Node &node, const Slot &slot, Values operands);
  Values evaluate(const Expression &expression, mlir::ValueRange sums);

  Cursor &cursor;
  Emitter &emitter;
  LoopNest &nest;
  BlockShape shape;
  mlir::Value wholeOutput;
  /// A view whose rows do not run along the lanes goes through a buffer that holds one block.
  llvm::MapVector<const View *, View> buffers;
};

} // namespace loupe::passes

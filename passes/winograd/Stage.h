// One of Winograd's three transforms, on arrays whose dimensions have names and may come in any order.
#pragma once

#include "passes/winograd/Algorithm.h"
#include "passes/winograd/StageEmitter.h"

namespace loupe::passes::winograd {

/// A stage turns rows and columns of pixels into tiles of points, or back. A filter is a single tile.
enum Dim { Batch, Channel, Feature, Row, Column, TileRow, TileColumn, PointRow, PointColumn, DimCount };

inline Dim pixelDim(Axis axis) { return axis == Vertical ? Row : Column; }
inline Dim tileDim(Axis axis) { return axis == Vertical ? TileRow : TileColumn; }
inline Dim pointDim(Axis axis) { return axis == Vertical ? PointRow : PointColumn; }

using Layout = llvm::SmallVector<Dim, 6>;

template <typename T> struct ByDim : std::array<T, DimCount> {
  llvm::SmallVector<T> in(const Layout &layout) const {
    return llvm::to_vector_of<T>(llvm::map_range(layout, [&](Dim dim) { return (*this)[dim]; }));
  }
};

struct Array {
  mlir::Value value;
  Layout layout;

  int64_t position(Dim dim) const { return llvm::find(layout, dim) - layout.begin(); }
  /// 1 for a dimension that it lacks.
  int64_t size(Dim dim) const { return llvm::is_contained(layout, dim) ? shapeOf(value)[position(dim)] : 1; }
};

/// The layouts of `linalg.winograd_*`.
Layout mlirPixelLayout(Stage stage);
Layout mlirPointLayout(Stage stage);

struct StageOp {
  Stage stage{};
  Algorithm algorithm;
  Array source;
  Array destination;
  Scaling scaling = Scaling::Mlir;
  /// Whether the destination holds a bias to add to.
  bool accumulates = false;

  const Array &pixels() const { return stage == Stage::Output ? destination : source; }
  const Array &points() const { return stage == Stage::Output ? source : destination; }
};

struct Form {
  /// Loops, rather than a `linalg.winograd_*` op, which needs tensors with MLIR's layouts and scaling.
  bool decomposed = true;
  /// 0 is off.
  int64_t tile = 0;
};

/// Whether tiling by `tile` would split anything.
bool isLargerThanTile(const StageOp &op, int64_t tile);

mlir::Value emitStage(StageEmitter &emitter, const StageOp &op, Form form);

/// The layout between a stage's vertical and horizontal pass, in the order of the points' layout.
Layout halfwayLayout(Stage stage, Layout points);

/// Room for what lies between the two passes, for points of up to these sizes. Null if there is one pass.
mlir::Value allocateHalfway(StageEmitter &emitter, const StageOp &op, const ByDim<mlir::OpFoldResult> &sizes);

/// A loop nest for each axis, with the last dimension of the points innermost, for LLVM to vectorize.
mlir::Value emitLoops(StageEmitter &emitter, const StageOp &op, const ByDim<mlir::OpFoldResult> &sizes,
                      mlir::Value halfway);

} // namespace loupe::passes::winograd

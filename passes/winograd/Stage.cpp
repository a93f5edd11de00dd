// Tiles a stage. MLIR's own tiling drops rows of a 1×r convolution, and leaves dynamic remainders that its
// decomposition skips.
#include "passes/winograd/Stage.h"

#include <mlir/Dialect/Linalg/IR/Linalg.h>

using namespace mlir;

namespace loupe::passes::winograd {
namespace {

Layout tiledDims(const StageOp &op) {
  Layout dims = op.points().layout;
  llvm::erase_if(dims, [](Dim dim) { return dim == PointRow || dim == PointColumn; });
  return dims;
}

Value emitMlirOp(StageEmitter &emitter, const StageOp &op) {
  const auto create = [&]<typename Op>() -> Value {
    const Value destination = op.destination.value;
    return emitter.create<Op>(destination.getType(), op.source.value, destination, op.algorithm.fmr);
  };
  if (op.stage == Stage::Filter)
    return create.operator()<linalg::WinogradFilterTransformOp>();
  if (op.stage == Stage::Input)
    return create.operator()<linalg::WinogradInputTransformOp>();
  return create.operator()<linalg::WinogradOutputTransformOp>();
}

struct Tile {
  ByDim<OpFoldResult> offsets;
  ByDim<OpFoldResult> sizes;
};

class Tiler {
public:
  Tiler(StageEmitter &emitter, const StageOp &op, Form form) : emitter(emitter), op(op), form(form) {}

  Value emit() {
    Tile whole;
    whole.offsets.fill(emitter.fixed(0));
    whole.sizes.fill(emitter.fixed(1));
    for (auto [position, dim] : llvm::enumerate(op.points().layout))
      whole.sizes[dim] =
          linalg::createFoldedDimOp(emitter.rewriter, emitter.loc, op.points().value, position);
    const bool isTiled = isLargerThanTile(op, form.tile);
    if (form.decomposed)
      halfway = allocateHalfway(emitter, op, isTiled ? largestTile(whole.sizes) : whole.sizes);
    const Value result =
        isTiled ? split(tiledDims(op), whole, op.destination.value) : emitUntiled(op, whole.sizes);
    emitter.release(halfway);
    return result;
  }

private:
  ByDim<OpFoldResult> largestTile(ByDim<OpFoldResult> sizes) {
    for (Dim dim : tiledDims(op))
      sizes[dim] = emitter.fixed(std::min(form.tile, getConstantIntValue(sizes[dim]).value_or(form.tile)));
    return sizes;
  }

  Value emitUntiled(const StageOp &part, const ByDim<OpFoldResult> &sizes) {
    return form.decomposed ? emitLoops(emitter, part, sizes, halfway) : emitMlirOp(emitter, part);
  }

  Value split(ArrayRef<Dim> dims, Tile tile, Value destination) {
    if (dims.empty())
      return emitTile(tile, destination);
    const Dim dim = dims.front();
    const OpFoldResult whole = tile.sizes[dim];
    const std::optional<int64_t> known = getConstantIntValue(whole);
    if (known && *known <= form.tile)
      return split(dims.drop_front(), tile, destination);

    const auto emitPart = [&](OpFoldResult offset, OpFoldResult size, Value carried) {
      tile.offsets[dim] = offset;
      tile.sizes[dim] = size;
      return split(dims.drop_front(), tile, carried);
    };
    // Loops can stop short in the last tile. A `linalg.winograd_*` op gets a static copy for the remainder.
    if (!known || (form.decomposed && *known % form.tile != 0))
      return emitter.loopOver(whole, form.tile, destination, [&](OpFoldResult offset, Value carried) {
        const AffineExpr rest = emitter.rewriter.getAffineDimExpr(0) - emitter.rewriter.getAffineDimExpr(1);
        return emitPart(offset, emitter.atMost(form.tile, rest, {whole, offset}), carried);
      });
    const int64_t remainder = *known % form.tile;
    const OpFoldResult end = emitter.fixed(*known - remainder);
    destination = emitter.loopOver(end, form.tile, destination, [&](OpFoldResult offset, Value carried) {
      return emitPart(offset, emitter.fixed(form.tile), carried);
    });
    return remainder == 0 ? destination : emitPart(end, emitter.fixed(remainder), destination);
  }

  Value emitTile(const Tile &tile, Value destination) {
    ByDim<OpFoldResult> offsets = tile.offsets;
    ByDim<OpFoldResult> sizes = tile.sizes;
    for (Axis axis : axes) {
      offsets[pixelDim(axis)] = emitter.apply(offsets[tileDim(axis)],
                                              [&](AffineExpr first) { return first * op.algorithm.m(axis); });
      sizes[pixelDim(axis)] = emitter.apply(
          sizes[tileDim(axis)], [&](AffineExpr tiles) { return op.algorithm.pixels(op.stage, axis, tiles); });
    }
    const auto boxOf = [&](const Array &array) {
      return Box{offsets.in(array.layout), sizes.in(array.layout)};
    };

    StageOp part = op;
    part.source.value = emitter.slice(op.source.value, boxOf(op.source));
    return emitter.updateSlice(destination, boxOf(op.destination), [&](Value slice) {
      part.destination.value = slice;
      return emitUntiled(part, tile.sizes);
    });
  }

  StageEmitter &emitter;
  const StageOp &op;
  Form form;
  /// Shared by all tiles.
  Value halfway;
};

} // namespace

Layout mlirPixelLayout(Stage stage) {
  return {stage == Stage::Filter ? Feature : Batch, Row, Column, stage == Stage::Output ? Feature : Channel};
}

Layout mlirPointLayout(Stage stage) {
  if (stage == Stage::Filter)
    return {PointRow, PointColumn, Channel, Feature};
  return {PointRow, PointColumn, TileRow, TileColumn, Batch, stage == Stage::Input ? Channel : Feature};
}

bool isLargerThanTile(const StageOp &op, int64_t tile) {
  return tile > 0 && llvm::any_of(tiledDims(op), [&](Dim dim) {
           return op.points().size(dim) > tile || ShapedType::isDynamic(op.points().size(dim));
         });
}

Value emitStage(StageEmitter &emitter, const StageOp &op, Form form) {
  return Tiler(emitter, op, form).emit();
}

} // namespace loupe::passes::winograd

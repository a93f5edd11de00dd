// Decomposes a stage into loops. MLIR's own decomposition multiplies dense 6×6 matrices for one channel at a
// time, which nothing vectorizes well.
#include "passes/winograd/Stage.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>

using namespace mlir;

namespace loupe::passes::winograd {
namespace {

Value emitStep(StageEmitter &emitter, const Recipe::Step &step, ArrayRef<Value> values) {
  const Value term = values[step.term];
  if (!step.addend && step.factor == -1)
    return emitter.create<arith::NegFOp>(term);
  if (!step.addend)
    return emitter.create<arith::MulFOp>(emitter.number(step.factor), term);
  const Value addend = values[*step.addend];
  if (step.factor == 1)
    return emitter.create<arith::AddFOp>(addend, term);
  if (step.factor == -1)
    return emitter.create<arith::SubFOp>(addend, term);
  return emitter.create<math::FmaOp>(emitter.number(step.factor), term, addend);
}

/// A stage along one axis.
class AxisPass {
public:
  AxisPass(StageEmitter &emitter, const StageOp &op, Axis axis, const ByDim<OpFoldResult> &sizes)
      : emitter(emitter), op(op), axis(axis), sizes(sizes) {}

  Value emit() {
    Layout loops = op.points().layout;
    llvm::erase(loops, pointDim(axis));
    return nest(loops, op.destination.value);
  }

private:
  Value nest(ArrayRef<Dim> loops, Value destination) {
    if (loops.empty())
      return emitBody(destination);
    return emitter.loopOver(sizes[loops.front()], 1, destination, [&](OpFoldResult position, Value carried) {
      positions[loops.front()] = position;
      return nest(loops.drop_front(), carried);
    });
  }

  /// Where the current tile's `k`th pixel or point is.
  SmallVector<OpFoldResult> element(const Array &array, int64_t k) {
    ByDim<OpFoldResult> at = positions;
    at[pointDim(axis)] = emitter.fixed(k);
    // A pixel dimension without a loop is this pass's own, or one in which each tile is one pixel.
    for (Axis each : axes) {
      if (at[pixelDim(each)] || !llvm::is_contained(array.layout, pixelDim(each)))
        continue;
      const OpFoldResult tile = at[tileDim(each)] ? at[tileDim(each)] : emitter.fixed(0);
      at[pixelDim(each)] = emitter.apply(
          tile, [&](AffineExpr index) { return index * op.algorithm.m(each) + (each == axis ? k : 0); });
    }
    return at.in(array.layout);
  }

  Value emitBody(Value destination) {
    const Recipe recipe = recipeFor(op.stage, op.algorithm.fmr, op.scaling);
    SmallVector<Value> values;
    for (int k = 0; k < recipe.inputs; ++k)
      values.push_back(emitter.load(op.source.value, emitter.indices(element(op.source, k))));
    for (const Recipe::Step &step : recipe.steps)
      values.push_back(emitStep(emitter, step, values));

    // All loads come before all stores, so that LLVM can group each kind.
    SmallVector<std::pair<Value, SmallVector<OpFoldResult>>> stores;
    for (auto [k, output] : llvm::enumerate(recipe.outputs)) {
      auto &[value, position] = stores.emplace_back(values[output], element(op.destination, k));
      if (op.accumulates)
        value = emitter.create<arith::AddFOp>(emitter.load(destination, emitter.indices(position)), value);
    }
    for (const auto &[value, position] : stores)
      destination = arrayIn(emitter.store(value, destination, emitter.indices(position)), destination);
    return destination;
  }

  StageEmitter &emitter;
  const StageOp &op;
  Axis axis;
  const ByDim<OpFoldResult> &sizes;
  ByDim<OpFoldResult> positions{};
};

/// The axis that runs over pixels between the two passes.
Axis halfwayPixelAxis(Stage stage) { return stage == Stage::Output ? Vertical : Horizontal; }

ByDim<OpFoldResult> withHalfwayPixels(StageEmitter &emitter, const StageOp &op, ByDim<OpFoldResult> sizes) {
  const Axis axis = halfwayPixelAxis(op.stage);
  sizes[pixelDim(axis)] = emitter.apply(
      sizes[tileDim(axis)], [&](AffineExpr tiles) { return op.algorithm.pixels(op.stage, axis, tiles); });
  return sizes;
}

} // namespace

Layout halfwayLayout(Stage stage, Layout points) {
  const Axis inPixels = halfwayPixelAxis(stage);
  llvm::replace(points, stage == Stage::Filter ? pointDim(inPixels) : tileDim(inPixels), pixelDim(inPixels));
  llvm::erase(points, pointDim(inPixels));
  return points;
}

Value allocateHalfway(StageEmitter &emitter, const StageOp &op, const ByDim<OpFoldResult> &sizes) {
  if (llvm::is_contained(op.algorithm.transforms, false))
    return nullptr;
  return emitter.allocate(
      op.source.value, withHalfwayPixels(emitter, op, sizes).in(halfwayLayout(op.stage, op.points().layout)),
      emitter.element);
}

Value emitLoops(StageEmitter &emitter, const StageOp &op, const ByDim<OpFoldResult> &sizes, Value halfway) {
  if (!halfway)
    return AxisPass(emitter, op, op.algorithm.transforms[Vertical] ? Vertical : Horizontal, sizes).emit();

  const ByDim<OpFoldResult> allSizes = withHalfwayPixels(emitter, op, sizes);
  StageOp first = op;
  first.destination = {halfway, halfwayLayout(op.stage, op.points().layout)};
  first.accumulates = false;
  StageOp second = op;
  second.source = {AxisPass(emitter, first, Vertical, allSizes).emit(), first.destination.layout};
  return AxisPass(emitter, second, Horizontal, allSizes).emit();
}

} // namespace loupe::passes::winograd

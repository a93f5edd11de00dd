// `linalg::winogradConv2D` takes one layout, on tensors, and pads wrongly where the input is larger than
// needed or is cut from a padded tensor. So the same four steps are built here.
#include "passes/winograd/Convolution.h"

#include "passes/nest/Map.h"
#include "passes/nest/PaddedTiles.h"
#include "passes/products/Kernel.h"

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace loupe::passes::winograd {
namespace {

class ConvolutionWriter {
public:
  ConvolutionWriter(StageEmitter &emitter, const Convolution &convolution, const WinogradPlan &plan,
                    const WeightFolder *weights)
      : emitter(emitter), convolution(convolution), plan(plan), weights(weights),
        crossesToTensors(!plan.form.decomposed && !isTensor(convolution.output.value)) {}

  /// `filter` holds its points already, if it is given.
  Value emit(Value filter) {
    const auto [blocked, step] = plan.blockingFor(convolution, /*isFolded=*/bool(filter));
    if (!filter && blocked != Feature)
      filter = toPoints(Stage::Filter);
    const Value input = blocked == Row ? Value() : toPoints(Stage::Input);
    Value result;
    if (!blocked) {
      result = finish(filter, input, /*ownsPoints=*/true);
    } else {
      emitter.beginStage(blocked == Row ? "three stages, by rows" : "three stages, by output channels");
      result = blocked == Row ? inBlocks({{Batch, 1}, {Row, step}}, filter, input)
                              : inBlocks({{Feature, step}}, filter, input);
      emitter.release(filter);
      emitter.release(input);
    }
    for (Value buffer : buffersSeenAsTensors)
      emitter.release(buffer);
    return result;
  }

private:
  Value finish(Value filter, Value input, bool ownsPoints) {
    emitter.beginStage("batched matmul");
    const Value products = plan.lanes == Lanes::Channels ? multiply(input, filter) : multiply(filter, input);
    if (ownsPoints) {
      emitter.release(filter);
      emitter.release(input);
    }
    emitter.beginStage("output transform");
    const Value result = addToOutput(products);
    emitter.release(products);
    return result;
  }

  /// Each block is a convolution of its own, which transforms the one of the two that is not given.
  Value inBlocks(ArrayRef<std::pair<Dim, int64_t>> steps, Value filter, Value input) {
    if (steps.empty()) {
      const Value own = toPoints(filter ? Stage::Input : Stage::Filter);
      const Value result = finish(filter ? filter : own, filter ? own : input, /*ownsPoints=*/false);
      emitter.release(own);
      return result;
    }
    const auto [dim, step] = steps.front();
    const Value output = convolution.fused ? convolution.fused->output.array : convolution.output.value;

    const Values results = emitter.forEachPiece(
        {{}, convolution.output.size(dim)}, step, Tail::OneByOne, carriedFor(output),
        [&](const Piece &piece, ValueRange carried) {
          const auto boxOf = [&](const Array &array, int64_t more) {
            Box box = emitter.corner(shapeOf(array.value));
            box.offsets[array.position(dim)] = emitter.foldedValueOf(piece.start);
            box.sizes[array.position(dim)] = emitter.fixed(piece.size + more);
            return box;
          };
          Convolution block = convolution;
          Array &sliced = dim == Feature ? block.filter : block.input;
          sliced.value =
              emitter.slice(sliced.value, boxOf(sliced, dim == Row ? plan.algorithm.r(Vertical) - 1 : 0));
          block.inputOrigin[dim] = piece.start;
          const auto emitBlock = [&](Value slice) {
            block.output.value = slice;
            return ConvolutionWriter(emitter, block, plan, weights)
                .inBlocks(steps.drop_front(), filter, input);
          };
          const Box box = boxOf(block.output, 0);
          if (!block.fused)
            return carriedFor(emitter.updateSlice(arrayIn(carried, output), box, emitBlock));
          block.fused->writeTo(carried.front());
          block.fused->restrictTo(block.loops[dim], piece);
          return carriedFor(emitBlock(emitter.allocate(output, box.sizes, emitter.element)));
        });
    return arrayIn(results, output);
  }

  /// Loops take any layout.
  Layout pixelLayout(Stage stage) const {
    return plan.form.decomposed ? convolution.pixels(stage).layout : mlirPixelLayout(stage);
  }

  Value zeroed(Value array) { return emitter.compute<linalg::FillOp>(emitter.number(0), array); }

  Value transposed(const Array &array, const Layout &layout) {
    if (array.layout == layout)
      return array.value;
    const auto order = llvm::map_to_vector(layout, [&](Dim dim) { return array.position(dim); });
    const auto shape = llvm::map_to_vector(layout, [&](Dim dim) { return array.size(dim); });
    const Value destination =
        emitter.allocate(array.value, emitter.corner(shape).sizes, getElementTypeOrSelf(array.value));
    return arrayIn(emitter.create<linalg::TransposeOp>(array.value, destination, order)->getResults(),
                   destination);
  }

  /// The pixels that the convolution reads, padded with zeros to whole tiles and widened to the output's
  /// type.
  Value wholeTilesOf(Stage stage) {
    const Array &array = convolution.pixels(stage);
    const Layout layout = pixelLayout(stage);
    const ByDim<int64_t> padded = plan.sizes(convolution, stage);
    ByDim<int64_t> used = padded;
    if (stage == Stage::Input)
      for (Axis axis : axes)
        used[pixelDim(axis)] = convolution.output.size(pixelDim(axis)) + plan.algorithm.r(axis) - 1;

    Value source = array.value;
    if (const std::optional<Padding> &padding = convolution.padding; padding && stage == Stage::Input) {
      const Expression::Node &value = padding->value.result();
      const bool fillsTiles =
          value.type == emitter.element && value.constant && matchPattern(value.constant, m_AnyZeroFloat());
      source = copyToTile(
          emitter, *padding, convolution.inputOrigin.in(layout), used.in(layout),
          allocateTile(emitter, *padding, (fillsTiles ? padded : used).in(layout), *plan.core), *plan.core);
      if (fillsTiles)
        return source;
    }
    const Value cropped = emitter.slice(source, emitter.corner(used.in(array.layout)));
    const Value ordered = transposed({cropped, array.layout}, layout);
    // `restrict` may only be claimed of a buffer of our own.
    const bool needsOwnBuffer = crossesToTensors && ordered == cropped;
    if (used == padded && getElementTypeOrSelf(ordered) == emitter.element && !needsOwnBuffer)
      return ordered;

    const Value fresh = emitter.scratch(ordered, padded.in(layout));
    const Value copied =
        emitter.updateSlice(used == padded ? fresh : zeroed(fresh), emitter.corner(used.in(layout)),
                            [&](Value corner) { return emitter.compute<linalg::CopyOp>(ordered, corner); });
    emitter.release(ordered);
    return copied;
  }

  Value toPoints(Stage stage) {
    emitter.beginStage(stage == Stage::Filter ? "filter transform" : "input transform");
    Value pixels = wholeTilesOf(stage);
    if (crossesToTensors) {
      buffersSeenAsTensors.push_back(pixels);
      pixels =
          emitter.create<bufferization::ToTensorOp>(RankedTensorType::get(shapeOf(pixels), emitter.element),
                                                    pixels, /*restrict=*/true, /*writable=*/false);
    }
    const Layout layout = plan.pointLayout(stage);
    const Array points{emitter.scratch(pixels, plan.sizes(convolution, stage).in(layout)), layout};
    const Value result = emitStage(
        emitter, {stage, plan.algorithm, {pixels, pixelLayout(stage)}, points, plan.scaling}, plan.form);
    emitter.release(pixels);
    return result;
  }

  /// How a stage's points make one matrix for each point: all tiles of the batch share a dimension.
  SmallVector<ReassociationIndices> matrixGroups(Value points) const {
    return shapeOf(points).size() == 4 ? SmallVector<ReassociationIndices>{{0, 1}, {2}, {3}} : imageGroups();
  }

  SmallVector<ReassociationIndices> imageGroups() const {
    if (plan.lanes == Lanes::Channels)
      return {{0, 1}, {2, 3, 4}, {5}};
    return {{0, 1}, {2}, {3, 4, 5}};
  }

  Value multiply(Value leftPoints, Value rightPoints) {
    const Value left = emitter.collapse(leftPoints, matrixGroups(leftPoints));
    const Value right = emitter.collapse(rightPoints, matrixGroups(rightPoints));
    const std::array shape = {shapeOf(left)[0], shapeOf(left)[1], shapeOf(right)[2]};
    const Value products = emitter.scratch(left, shape);
    if (!plan.form.decomposed)
      return emitter.compute<linalg::BatchMatmulOp>({left, right}, zeroed(products));
    enum Loop : unsigned { Point, LeftRow, RightColumn, Depth };
    LoopNest product = {
        {shape[0], shape[1], shape[2], shapeOf(left)[2]},
        {{left, {{{Point}}, {{LeftRow}}, {{Depth}}}}, {right, {{{Point}}, {{Depth}}, {{RightColumn}}}}}};
    product.addTo({products, {{{Point}}, {{LeftRow}}, {{RightColumn}}}});
    product.start = Expression(emitter.rewriter.getZeroAttr(emitter.element));
    products::BlockChoice choice;
    choice.mayFold[plan.lanes == Lanes::Channels] = weights;
    // Each trip waits for its first load, and these sums have no window that would bound a trip's length.
    choice.block.unroll = 2 * plan.core->tuning.dense.front().unroll;
    return products::emitProduct(emitter, product, *plan.core, choice, weights).output;
  }

  /// The bias is added in one place: by the output's stage if that can write the output, else after it.
  Value addToOutput(Value products) {
    const Array &output = convolution.output;
    const ByDim<int64_t> sizes = plan.sizes(convolution, Stage::Output);
    const Layout layout = pixelLayout(Stage::Output);
    Array points{{}, plan.pointLayout(Stage::Output)};
    points.value = emitter.expand(products, imageGroups(), sizes.in(points.layout));
    StageOp op{Stage::Output, plan.algorithm, points, output, plan.scaling, /*accumulates=*/true};
    if (!convolution.fused && !plan.isPadded(convolution) && layout == output.layout && !crossesToTensors)
      return emitStage(emitter, op, plan.form);

    // MLIR's op always accumulates.
    op.accumulates = !plan.form.decomposed;
    const Value fresh = emitter.scratch(points.value, sizes.in(layout));
    op.destination = {op.accumulates ? zeroed(fresh) : fresh, layout};
    Value padded = emitStage(emitter, op, plan.form);
    if (convolution.fused)
      return emitEpilogue({padded, layout});
    if (crossesToTensors)
      padded =
          emitter.create<bufferization::ToBufferOp>(MemRefType::get(shapeOf(padded), emitter.element), padded,
                                                    /*read_only=*/true);

    const auto shape = llvm::map_to_vector(layout, [&](Dim dim) { return output.size(dim); });
    const Value sums = transposed({emitter.slice(padded, emitter.corner(shape)), layout}, output.layout);
    const Value result = emitter.compute<linalg::AddOp>({output.value, sums}, output.value);
    emitter.release(sums);
    emitter.release(padded);
    return result;
  }

  Value emitEpilogue(const Array &sums) {
    const LoopNest &nest = *convolution.fused;
    Expression total(View(sums.value, llvm::map_to_vector(sums.layout, [&](Dim dim) {
                            return Subscript{{convolution.loops[dim]}};
                          })));
    if (const TypedAttr bias = nest.start.result().constant; !bias || !matchPattern(bias, m_AnyZeroFloat())) {
      // The epilogue copies this op, which then goes as unused.
      Operation *add = emitter.create<arith::AddFOp>(emitter.number(0), emitter.number(0));
      total.add({emitter.element, add, {total.append(nest.start), 0}});
    }
    return emitMap(emitter, nest.extents, nest.output, nest.epilogue.withSum(total), *plan.core);
  }

  StageEmitter &emitter;
  const Convolution &convolution;
  const WinogradPlan &plan;
  /// Set if the filter's points are a constant, which the matmul may then pack ahead too.
  const WeightFolder *weights;
  /// `linalg.winograd_*` takes no memrefs.
  const bool crossesToTensors;
  SmallVector<Value> buffersSeenAsTensors;
};

} // namespace

Value emitConvolution(StageEmitter &emitter, const Convolution &convolution, const WinogradPlan &plan,
                      Value filterPoints, const WeightFolder &weights) {
  return ConvolutionWriter(emitter, convolution, plan, filterPoints ? &weights : nullptr).emit(filterPoints);
}

} // namespace loupe::passes::winograd

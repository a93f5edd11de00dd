// `linalg::winogradConv2D` takes one layout, on tensors, and pads wrongly where the input is larger than
// needed or is cut from a padded tensor. So the same four steps are built here.
#include "passes/winograd/Convolution.h"

#include "passes/winograd/Matmul.h"

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>

using namespace mlir;

namespace loupe::passes::winograd {
namespace {

class ConvolutionWriter {
public:
  ConvolutionWriter(Emitter &emitter, const Convolution &convolution, const WinogradPlan &plan)
      : emitter(emitter), convolution(convolution), plan(plan),
        crossesToTensors(!plan.form.decomposed && !isTensor(convolution.output.value)) {}

  Value emit() {
    emitter.beginStage("filter transform");
    const Value filter = toPoints(Stage::Filter);
    emitter.beginStage("input transform");
    const Value input = toPoints(Stage::Input);
    emitter.beginStage("batched matmul");
    const Value products = plan.lanes == Lanes::Channels ? multiply(input, filter) : multiply(filter, input);
    emitter.release(filter);
    emitter.release(input);
    emitter.beginStage("output transform");
    const Value result = addToOutput(products);
    emitter.release(products);
    for (Value buffer : buffersSeenAsTensors)
      emitter.release(buffer);
    return result;
  }

private:
  /// Loops take any layout.
  Layout pixelLayout(Stage stage) const {
    return plan.form.decomposed ? convolution.pixels(stage).layout : mlirPixelLayout(stage);
  }

  Value zeroed(Value array) { return emitter.write<linalg::FillOp>(emitter.number(0), array); }

  Value transposed(const Array &array, const Layout &layout) {
    if (array.layout == layout)
      return array.value;
    const auto order = llvm::map_to_vector(layout, [&](Dim dim) { return array.position(dim); });
    const auto shape = llvm::map_to_vector(layout, [&](Dim dim) { return array.size(dim); });
    const Value destination = emitter.allocate(array.value, shape, /*keepElement=*/true);
    return Emitter::written(emitter.create<linalg::TransposeOp>(array.value, destination, order),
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

    const Value cropped = emitter.slice(array.value, emitter.corner(used.in(array.layout)));
    const Value ordered = transposed({cropped, array.layout}, layout);
    // `restrict` may only be claimed of a buffer of our own.
    const bool needsOwnBuffer = crossesToTensors && ordered == cropped;
    if (used == padded && getElementTypeOrSelf(ordered) == emitter.element && !needsOwnBuffer)
      return ordered;

    const Value fresh = emitter.allocate(ordered, padded.in(layout));
    const Value copied =
        emitter.updateSlice(used == padded ? fresh : zeroed(fresh), emitter.corner(used.in(layout)),
                            [&](Value corner) { return emitter.write<linalg::CopyOp>(ordered, corner); });
    emitter.release(ordered);
    return copied;
  }

  Value toPoints(Stage stage) {
    Value pixels = wholeTilesOf(stage);
    if (crossesToTensors) {
      buffersSeenAsTensors.push_back(pixels);
      pixels =
          emitter.create<bufferization::ToTensorOp>(RankedTensorType::get(shapeOf(pixels), emitter.element),
                                                    pixels, /*restrict=*/true, /*writable=*/false);
    }
    const Layout layout = plan.pointLayout(stage);
    const Array points{emitter.allocate(pixels, plan.sizes(convolution, stage).in(layout)), layout};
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
    const Value products = emitter.allocate(left, shape);
    if (plan.form.decomposed)
      return emitVectorMatmul(emitter, left, right, products, plan.lanesPerRegister, plan.matmul);
    return emitter.write<linalg::BatchMatmulOp>({left, right}, zeroed(products));
  }

  /// The bias is added in one place: by the output's stage if that can write the output, else after it.
  Value addToOutput(Value products) {
    const Array &output = convolution.output;
    const ByDim<int64_t> sizes = plan.sizes(convolution, Stage::Output);
    const Layout layout = pixelLayout(Stage::Output);
    Array points{{}, plan.pointLayout(Stage::Output)};
    points.value = emitter.expand(products, imageGroups(), sizes.in(points.layout));
    StageOp op{Stage::Output, plan.algorithm, points, output, plan.scaling, /*accumulates=*/true};
    if (!plan.isPadded(convolution) && layout == output.layout && !crossesToTensors)
      return emitStage(emitter, op, plan.form);

    // MLIR's op always accumulates.
    op.accumulates = !plan.form.decomposed;
    const Value fresh = emitter.allocate(points.value, sizes.in(layout));
    op.destination = {op.accumulates ? zeroed(fresh) : fresh, layout};
    Value padded = emitStage(emitter, op, plan.form);
    if (crossesToTensors)
      padded =
          emitter.create<bufferization::ToBufferOp>(MemRefType::get(shapeOf(padded), emitter.element), padded,
                                                    /*read_only=*/true);

    const auto shape = llvm::map_to_vector(layout, [&](Dim dim) { return output.size(dim); });
    const Value sums = transposed({emitter.slice(padded, emitter.corner(shape)), layout}, output.layout);
    const Value result = emitter.write<linalg::AddOp>({output.value, sums}, output.value);
    emitter.release(sums);
    emitter.release(padded);
    return result;
  }

  Emitter &emitter;
  const Convolution &convolution;
  const WinogradPlan &plan;
  /// `linalg.winograd_*` takes no memrefs.
  const bool crossesToTensors;
  SmallVector<Value> buffersSeenAsTensors;
};

} // namespace

Value emitConvolution(Emitter &emitter, const Convolution &convolution, const WinogradPlan &plan) {
  return ConvolutionWriter(emitter, convolution, plan).emit();
}

} // namespace loupe::passes::winograd

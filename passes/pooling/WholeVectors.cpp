// `stock` and `direct`: each holds a whole 1-D pooling in n-D vectors, so large ops are tiled first.
#include "passes/emit/Emitter.h"
#include "passes/pooling/Strategies.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes::pooling {
namespace {

/// An op is taken whole up to this many input elements and slices of them.
constexpr int64_t wholeElements = 1024;
constexpr int64_t wholeSlices = 128;
/// The input columns that a tile may span.
constexpr int64_t tileSpan = 32;

/// Vectorizes a static 1-D pooling ahead of it, and returns its results.
using Vectorizer = FailureOr<Values> (*)(Emitter &, const PoolingOp &);

FailureOr<Values> vectorizeWithMlir(Emitter &emitter, const PoolingOp &pooling) {
  Operation *before = pooling.op->getPrevNode();
  const FailureOr<linalg::VectorizationResult> result = linalg::vectorize(emitter.rewriter, pooling.op);
  if (failed(result))
    return failure();
  SmallVector<Operation *> built;
  for (Operation *op = pooling.op->getPrevNode(); op != before; op = op->getPrevNode())
    built.push_back(op);
  // What any later folding would do: equal constants merge, and no access needs a bounds mask.
  for (Operation *op : llvm::reverse(built)) {
    if (auto constant = dyn_cast<arith::ConstantOp>(op); constant && !constant->use_empty())
      emitter.rewriter.replaceAllUsesWith(constant, emitter.constant(constant.getValue()));
    else if (isa<VectorTransferOpInterface>(op))
      op->setAttr("in_bounds", emitter.rewriter.getBoolArrayAttr({true, true, true}));
  }
  return result->replacements;
}

FailureOr<Values> vectorizeInPlace(Emitter &emitter, const PoolingOp &pooling) {
  const Axis &width = pooling.axes[2];
  const int64_t batch = pooling.axes[0].size;
  const int64_t channels = pooling.axes[1].size;
  const Indices origin(3);
  const Value input =
      emitter.read(pooling.input, origin, {batch, channels, width.span(width.size, width.window)});
  Value output = emitter.read(pooling.output, origin, {batch, channels, width.size});

  const int64_t columns = width.stride == 1 ? width.size : 1;
  const SmallVector<int64_t> unit(3, 1);
  const auto slice = [&](Value vector, int64_t column) -> Value {
    return emitter.create<vector::ExtractStridedSliceOp>(vector, ArrayRef<int64_t>{0, 0, column},
                                                         ArrayRef<int64_t>{batch, channels, columns}, unit);
  };
  Values taps;
  for (int64_t k = 0; k < width.window; ++k)
    for (int64_t w = 0; w < width.size; w += columns)
      taps.push_back(slice(input, w * width.stride + k * width.dilation));
  Values folded;
  for (int64_t w = 0; w < width.size; w += columns)
    folded.push_back(slice(output, w));
  for (auto [index, tap] : llvm::enumerate(taps)) {
    Value &sofar = folded[index % folded.size()];
    const Value element = pooling.cast ? emitter.createLike(pooling.cast, tap, pooling.outputElement()) : tap;
    sofar = emitter.createLike(pooling.combiner, {element, sofar}, pooling.outputElement());
  }
  for (auto [index, part] : llvm::enumerate(folded))
    output = emitter.create<vector::InsertStridedSliceOp>(
        part, output, ArrayRef<int64_t>{0, 0, static_cast<int64_t>(index) * columns}, unit);
  return emitter.write(output, pooling.output, origin);
}

bool fitsWhole(const PoolingOp &pooling) {
  if (pooling.rank() != 3 || !pooling.isStatic())
    return false;
  const Axis &width = pooling.axes[pooling.widthDim()];
  return pooling.axes[0].size * pooling.axes[pooling.channelDim()].size *
                 width.span(width.size, width.window) <=
             wholeElements &&
         width.window * (width.stride == 1 ? 1 : width.size) <= wholeSlices;
}

/// Loops over tiles of one image, one output row and one window row, each of which is a 1-D pooling.
class Tiler {
public:
  Tiler(Emitter &emitter, const PoolingOp &pooling, unsigned vectorBits, Vectorizer vectorizer)
      : emitter(emitter), pooling(pooling), vectorizer(vectorizer), outputSteps(pooling.rank(), 1),
        windowSteps(pooling.rank(), 1) {
    const unsigned widthDim = pooling.widthDim();
    const Axis &width = pooling.axes[widthDim];
    int64_t &positions = windowSteps[widthDim];
    positions = ShapedType::isStatic(width.window) ? std::min<int64_t>(width.window, 8) : 1;
    while (width.span(1, positions) > tileSpan)
      --positions;
    // For `stock`, the fastest of the tile sizes that were tried.
    outputSteps[pooling.channelDim()] = pooling.channelsFirst ? 4 : 4 * vectorBits / pooling.elementBits();
    outputSteps[widthDim] = pooling.channelsFirst ? 1 : 2;
    if (vectorizer == vectorizeInPlace && width.stride == 1)
      outputSteps[widthDim] = 16;
    while (width.span(outputSteps[widthDim], positions) > tileSpan)
      outputSteps[widthDim] /= 2;
    for (auto [step, axis] : llvm::zip(outputSteps, pooling.axes))
      step = std::min(step, axis.largestSize);
  }

  FailureOr<Values> run() {
    Values results = tileFrom(pooling.onTensors() ? Values{pooling.output} : Values{});
    if (!vectorized)
      return failure();
    return results;
  }

  std::string describe() const {
    return llvm::formatv("in 1-D tiles (channels: {0}, output columns: {1})",
                         outputSteps[pooling.channelDim()], outputSteps[pooling.widthDim()]);
  }

private:
  /// `pieces` holds one piece for each axis of the output, and then one for each axis of the window.
  Values tileFrom(ValueRange carried) {
    const unsigned rank = pooling.rank();
    if (pieces.size() == 2 * rank)
      return vectorizeTile(carried);
    const unsigned dim = pieces.size() % rank;
    const bool inWindow = pieces.size() >= rank;
    const int windowDim = pooling.axes[dim].windowDim;
    const Index size = !inWindow       ? emitter.sizeOf(pooling.output, dim)
                       : windowDim < 0 ? Index{{}, 1}
                                       : emitter.sizeOf(pooling.window, windowDim);
    return emitter.forEachPiece(size, (inWindow ? windowSteps : outputSteps)[dim], Tail::OneByOne, carried,
                                [&](const Piece &piece, ValueRange inner) {
                                  pieces.push_back(piece);
                                  Values results = tileFrom(inner);
                                  pieces.pop_back();
                                  return results;
                                });
  }

  Operation *createOneDimensional(ValueRange operands) {
    const StringRef kind = pooling.op->getName().getStringRef().split('_').second.split('_').second;
    OperationState state(
        emitter.loc, ((pooling.channelsFirst ? "linalg.pooling_ncw_" : "linalg.pooling_nwc_") + kind).str());
    RewriterBase &rewriter = emitter.rewriter;
    const Axis &width = pooling.axes[pooling.widthDim()];
    state.addOperands(operands);
    state.addTypes(operands.back().getType());
    state.addAttribute("strides", rewriter.getI64TensorAttr(width.stride));
    state.addAttribute("dilations", rewriter.getI64TensorAttr(width.dilation));
    state.addAttribute("operandSegmentSizes", rewriter.getDenseI32ArrayAttr({2, 1}));
    IRMapping mapping;
    pooling.op->getRegion(0).cloneInto(state.addRegion(), mapping);
    return rewriter.create(state);
  }

  /// The vectorizer works on placeholders, and its reads and write then go to the op's own operands. Slices
  /// would do, but MLIR can't always tell which dimension a rank-reducing one drops.
  Values vectorizeTile(ValueRange carried) {
    RewriterBase &rewriter = emitter.rewriter;
    Indices inputAt, outputAt;
    SmallVector<int64_t> inputShape, outputShape;
    SmallVector<unsigned> keptDims;
    for (auto [dim, axis] : llvm::enumerate(pooling.axes)) {
      const Piece &outputs = pieces[dim];
      const Piece &positions = pieces[pooling.rank() + dim];
      const Index first = emitter.scale(outputs.start, axis.stride);
      inputAt.push_back({emitter.valueOf(emitter.add(first, emitter.scale(positions.start, axis.dilation)))});
      outputAt.push_back({emitter.valueOf(outputs.start)});
      if (axis.windowDim < 0 || dim == pooling.widthDim()) {
        keptDims.push_back(dim);
        inputShape.push_back(axis.span(outputs.size, positions.size));
        outputShape.push_back(outputs.size);
      }
    }
    const auto placeholder = [&](ArrayRef<int64_t> shape, Type element) -> Value {
      return emitter.create<tensor::EmptyOp>(shape, element);
    };
    const Value input = placeholder(inputShape, pooling.inputElement());
    const Value output = placeholder(outputShape, pooling.outputElement());
    const Value window = placeholder(pieces[pooling.rank() + pooling.widthDim()].size,
                                     pooling.window.getType().getElementType());
    Operation *tile = createOneDimensional({input, window, output});
    rewriter.setInsertionPoint(tile);
    const FailureOr<Values> results = vectorizer(emitter, llvm::cantFail(PoolingOp::read(tile)));
    rewriter.setInsertionPointAfter(tile);
    rewriter.eraseOp(tile);
    vectorized &= succeeded(results);
    if (failed(results))
      return carried;

    const Value destination = carried.empty() ? Value(pooling.output) : carried.front();
    const auto map = AffineMap::getMultiDimMapWithTargets(pooling.rank(), keptDims, rewriter.getContext());
    const auto redirect = [&](Value from, Value to, const Indices &at) {
      for (Operation *user : llvm::make_early_inc_range(from.getUsers()))
        if (auto read = dyn_cast<vector::TransferReadOp>(user))
          rewriter.modifyOpInPlace(read, [&] {
            read.getBaseMutable().assign(to);
            read.getIndicesMutable().assign(emitter.valuesOf(at));
            read.setPermutationMap(map);
          });
    };
    redirect(input, pooling.input, inputAt);
    redirect(output, destination, outputAt);
    auto write = results->front().getDefiningOp<vector::TransferWriteOp>();
    return emitter.write(write.getValueToStore(), destination, outputAt, {}, keptDims);
  }

  Emitter &emitter;
  const PoolingOp &pooling;
  Vectorizer vectorizer;
  SmallVector<int64_t> outputSteps, windowSteps;
  SmallVector<Piece> pieces;
  bool vectorized = true;
};

/// Returns how the op was cut up.
llvm::Expected<std::string> vectorizeWholeOrTiled(RewriterBase &rewriter, const PoolingOp &pooling,
                                                  const Settings &settings, Vectorizer vectorizer) {
  Emitter emitter(rewriter, pooling.op);
  Tiler tiler(emitter, pooling, settings.core->vectorBits, vectorizer);
  const bool whole = fitsWhole(pooling);
  const FailureOr<Values> results = whole ? vectorizer(emitter, pooling) : tiler.run();
  if (failed(results))
    return llvm::createStringError("MLIR's vectorizer refuses this pooling");
  std::string extent = whole ? "whole" : tiler.describe();
  emitter.finish(*results);
  return extent;
}

} // namespace

llvm::Expected<std::string> applyStock(RewriterBase &rewriter, const PoolingOp &pooling,
                                       const Settings &settings) {
  llvm::Expected<std::string> extent = vectorizeWholeOrTiled(rewriter, pooling, settings, vectorizeWithMlir);
  if (!extent)
    return extent;
  return "Vectorized " + *extent + " by MLIR's own vectorizer" +
         (pooling.channelsFirst ? ", which transposes input and output to channel-last and the result back."
                                : ".");
}

Refusal matchDirect(const PoolingOp &pooling) {
  if (pooling.channelsFirst && pooling.rank() == 3)
    return std::nullopt;
  return "strategy=direct is for 1-D channel-first (NCW) poolings; strategy=rows takes this one";
}

llvm::Expected<std::string> applyDirect(RewriterBase &rewriter, const PoolingOp &pooling,
                                        const Settings &settings) {
  llvm::Expected<std::string> extent = vectorizeWholeOrTiled(rewriter, pooling, settings, vectorizeInPlace);
  if (!extent)
    return extent;
  return "Vectorized " + *extent + " in n, c, w order, with no transpose: " +
         (pooling.axes[2].stride == 1 ? "one slice of the input for each window position."
                                      : "one column of the input for each output and window position.");
}

} // namespace loupe::passes::pooling

// `rows`: loops over register-sized pieces of the contiguous dimension.
#include "passes/emit/InitialValue.h"
#include "passes/pooling/Strategies.h"
#include "passes/pooling/WindowFold.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

using namespace mlir;

namespace loupe::passes::pooling {
namespace {

class RowsRewrite {
public:
  RowsRewrite(RewriterBase &rewriter, const PoolingOp &pooling, const RowsPlan &plan)
      : emitter(rewriter, pooling.op), pooling(pooling), plan(plan), input(pooling.input),
        start(pooling.output), output(start.destination) {}

  /// Returns the end of the sentence on it.
  std::string run() {
    const Value shaped = output;
    const SmallVector<ReassociationIndices> groups = joinedDims();
    const bool joins = std::ssize(groups) < pooling.output.getType().getRank();
    if (joins) {
      input = emitter.collapse(input, groups);
      output = emitter.collapse(output, groups);
    }
    if (plan.flattensInput)
      input =
          emitter.collapse(pooling.input, {llvm::to_vector<2>(llvm::seq(pooling.input.getType().getRank()))});
    const Values carried = pooling.onTensors() ? Values{output} : Values{};
    Values results = plan.access == Access::Planes ? overPlanes(shaped, carried) : overAxesFrom(0, carried);
    if (joins && pooling.onTensors()) {
      SmallVector<OpFoldResult> sizes;
      for (const int64_t dim : llvm::seq(pooling.output.getType().getRank()))
        sizes.push_back(emitter.foldedValueOf(emitter.sizeOf(shaped, dim)));
      results = {emitter.create<tensor::ExpandShapeOp>(shaped.getType(), results[0], groups, sizes)};
    }
    emitter.finish(results);
    return start.finish(emitter.rewriter);
  }

private:
  /// The operands' dimensions that make each one of the loops' view: all of them for `Planes`.
  SmallVector<ReassociationIndices> joinedDims() const {
    SmallVector<ReassociationIndices> groups(plan.access == Access::Planes ? 1 : pooling.rank());
    for (const int64_t dim : llvm::seq(pooling.output.getType().getRank()))
      groups[std::min<size_t>(dim, groups.size() - 1)].push_back(dim);
    return groups;
  }

  Values overAxesFrom(unsigned dim, ValueRange carried) {
    if (dim == pooling.rank())
      return computeRows(carried);
    const Tail tail = dim + 1 == pooling.rank() ? Tail::Masked : Tail::OneByOne;
    return emitter.forEachPiece(emitter.sizeOf(output, dim), plan.outputSteps[dim], tail, carried,
                                [&](const Piece &piece, ValueRange inner) {
                                  pieces.push_back(piece);
                                  Values results = overAxesFrom(dim + 1, inner);
                                  pieces.pop_back();
                                  return results;
                                });
  }

  Values computeRows(ValueRange carried) {
    const Piece &lanes = pieces.back();
    Step step{.vectors = pieces[pooling.rank() - 2].size, .lanes = lanes.size};
    if (lanes.active)
      step.active = Index{lanes.active};
    if (plan.segmentLoads && !llvm::isPowerOf2_64(lanes.size)) {
      step.active = step.active.value_or(Index{{}, lanes.size});
      step.lanes = llvm::PowerOf2Ceil(lanes.size);
    }
    Indices first;
    for (auto [piece, axis] : llvm::zip(pieces, pooling.axes)) {
      first.push_back(piece.start);
      step.origin.push_back(emitter.scale(piece.start, axis.stride));
    }
    return compute(step, first, carried);
  }

  Values overPlanes(Value shaped, ValueRange carried) {
    const int64_t outputs = *planeOutputs(pooling);
    const Index planes = emitter.multiply(emitter.sizeOf(shaped, 0), emitter.sizeOf(shaped, 1));
    return emitter.forEachPiece(planes, plan.outputSteps[0], Tail::Masked, carried,
                                [&](const Piece &piece, ValueRange inner) {
                                  Step step{.origin = Indices(pooling.rank()), .lanes = piece.size * outputs};
                                  step.origin[1] = piece.start;
                                  if (piece.active)
                                    step.active = emitter.scale({piece.active}, outputs);
                                  return compute(step, {emitter.scale(piece.start, outputs)}, inner);
                                });
  }

  Values compute(const Step &step, const Indices &first, ValueRange carried) {
    const auto positionOf = [&](int64_t vector) {
      Indices at = first;
      if (vector > 0)
        at[at.size() - 2].offset += vector;
      return at;
    };
    Values tensor = carried;
    const auto destination = [&] { return tensor.empty() ? output : tensor.front(); };
    WindowFold fold(emitter, pooling, plan, input, step);
    const Value mask = fold.maskFor(step.lanes);
    const Partial uniform = {.value =
                                 start.uniform(emitter, VectorType::get(step.lanes, pooling.outputElement())),
                             .isNumber = start.isNumber()};
    const Values results = fold.run([&](int64_t vector) {
      return uniform.value ? uniform
                           : Partial{emitter.read(destination(), positionOf(vector), step.lanes, mask)};
    });
    // All writes come last: LLVM can't tell the buffers apart, so it moves no load above one.
    for (auto [vector, result] : llvm::enumerate(results))
      tensor = emitter.write(result, destination(), positionOf(vector), mask);
    return tensor;
  }

  Emitter emitter;
  const PoolingOp &pooling;
  const RowsPlan &plan;
  Value input;
  InitialValue start;
  Value output;
  SmallVector<Piece> pieces;
};

std::string describeRows(const PoolingOp &pooling, const RowsPlan &plan) {
  if (plan.access == Access::Planes)
    return llvm::formatv("Vectorized with gathers over whole channels, {0} at a time, as its rows are too "
                         "short to fill a vector",
                         plan.outputSteps[0]);
  if (plan.access == Access::AlongWindow)
    return llvm::formatv("Vectorized along each window in pieces of {0}, with one reduction for each output",
                         plan.windowSteps.back());
  const char *along = pooling.channelsFirst                                 ? "width"
                      : pooling.rank() < pooling.output.getType().getRank() ? "width and channels"
                                                                            : "channels";
  const char *loads = plan.access == Access::Contiguous ? "contiguous"
                      : plan.access == Access::Strided  ? "strided"
                                                        : "de-interleaved";
  return llvm::formatv(
      "Vectorized along the {0} in pieces of {1}, {2} at a time, with {3} loads and no transpose", along,
      plan.outputSteps.back(), plan.outputSteps[pooling.rank() - 2], loads);
}

} // namespace

Refusal matchRows(const PoolingOp &pooling) { return refuseGaps({pooling.input, pooling.output}); }

std::string applyRows(RewriterBase &rewriter, const PoolingOp &written, const Settings &settings) {
  const PoolingOp pooling = withFewChannelsJoined(written, settings);
  const RowsPlan plan = planRows(pooling, settings);
  const std::string summary = describeRows(pooling, plan);
  return summary + RowsRewrite(rewriter, pooling, plan).run();
}

} // namespace loupe::passes::pooling

// Take a channel-first 3×3 convolution. Vectors run along the output's rows, so the image is the factor that
// varies by lane, and a block's rows are a few output channels. For each vector of pixels, the taps of all
// input channels are first copied into a panel. Each block then runs through the panel once: it loads one
// vector, and adds it, times one weight, to each of its rows. In a channel-last layout the roles are the
// other way round.
#include "passes/products/Kernel.h"

#include "passes/products/FoldedPanels.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes::products {
namespace {

class KernelWriter {
public:
  KernelWriter(Emitter &emitter, const LoopNest &product, const BlockPlan &plan)
      : emitter(emitter), plan(plan), product(product), sources(product.inputs),
        sourceExtents(product.extents), cursor(emitter, product.extents.size()) {}

  Value emit(const WeightFolder *weights) {
    packOrder = product.reductionLoops(product.inputs[1 - plan.shared]);
    for (const unsigned side : {0, 1}) {
      View &factor = product.inputs[side];
      if (plan.packs[side])
        makePanel(side);
      else if (plan.folds[side])
        factor = foldPanels(emitter, *weights, factor, product.extents, packOrder,
                            side == plan.shared ? *plan.laneLoop : *plan.rowLoop, plan.steps);
      else if (plan.sumLoop && !factor.stepAlong(*plan.sumLoop))
        factor.collapse(factor.shape.size() - 1);
    }
    product.simplify(/*onlyReductions=*/true);
    for (View &factor : product.inputs)
      factor.array = emitter.collapse(factor.array, factor.groups);
    block.emplace(cursor, product, plan);

    const ArrayRef<unsigned> order = plan.order;
    const auto emitBlock = [&](ValueRange carried) {
      return block->finish(plan.sumLoop ? sumsAlongLanes(carried) : sumsAcrossLanes(carried), carried);
    };
    const Values results = cursor.nest(order.take_front(plan.packDepth), product.extents, plan.steps,
                                       carriedFor(product.output.array), [&](ValueRange outer) {
                                         for (const unsigned side : {0, 1})
                                           if (plan.packs[side])
                                             product.inputs[side].array = pack(side);
                                         return cursor.nest(order.drop_front(plan.packDepth), product.extents,
                                                            plan.steps, outer, emitBlock);
                                       });
    for (const View &panel : panels)
      emitter.release(panel.array);
    return block->close(results);
  }

private:
  /// A row for each trip of the reduction. It holds one piece of the parallel loops.
  void makePanel(unsigned side) {
    View &source = sources[side];
    Subscript row;
    int64_t rows = 1;
    for (const unsigned loop : llvm::reverse(packOrder))
      if (source.uses(loop))
        row.insert(row.begin(), {loop, std::exchange(rows, rows * product.extents[loop])});
    Subscript column = {{*plan.laneLoop, 1, /*startFactor=*/0}};
    if (plan.foldedLoop)
      column.push_back({*plan.foldedLoop, product.extents[*plan.laneLoop], /*startFactor=*/0});
    const int64_t columns = std::max(plan.lanes, plan.steps[*plan.laneLoop]);
    const Value panel = emitter.allocate(
        source.array, {emitter.foldedValueOf({{}, rows}), emitter.foldedValueOf({{}, columns})},
        source.element());
    source.array = emitter.collapse(source.array, source.groups);
    static_cast<View &>(product.inputs[side]) = panels[side] = {panel, {row, column}};
  }

  Value pack(unsigned side) {
    const View &source = sources[side], &panel = panels[side];
    const unsigned lane = *plan.laneLoop;
    const SmallVector<unsigned> loops =
        llvm::filter_to_vector(packOrder, [&](unsigned loop) { return source.uses(loop); });
    const SmallVector<int64_t> ones(sourceExtents.size(), 1);
    const Values packed =
        cursor.nest(loops, sourceExtents, ones, carriedFor(panel.array), [&](ValueRange carried) {
          if (!source.isLoadable(lane))
            return plan.foldedLoop ? cursor.copy(source, panel, {*plan.foldedLoop, lane}, carried)
                                   : cursor.copy(source, panel, lane, carried);
          // All loads come first: LLVM can't tell the buffers apart, so it moves none above a store.
          const SmallVector<Slot> rows = block->vectorsOf(plan.foldedLoop);
          const Values loaded = llvm::map_to_vector(
              rows, [&](const Slot &row) { return cursor.read(source, row.offsets, lane, row.lanes); });
          Values written = carried;
          for (const auto &[row, vector] : llvm::zip_equal(rows, loaded))
            written = cursor.write(vector, panel, row.offsets, written);
          return written;
        });
    return arrayIn(packed, panel.array);
  }

  Value spread(Value value, int64_t lanes) {
    if ((!plan.laneLoop && !plan.sumLoop) || isa<VectorType>(value.getType()))
      return value;
    return emitter.broadcast(value, lanes);
  }

  /// Ready to be multiplied. Sums that need the same elements get the same value.
  Value operand(unsigned side, const Slot &sum) {
    const Input &factor = product.inputs[side];
    const std::optional<unsigned> lane = plan.sumLoop ? plan.sumLoop : plan.laneLoop;
    Offsets key = {side, lane && factor.uses(*lane) ? sum.lanes : 0};
    for (const Subscript &subscript : factor.subscripts) {
      key.push_back(0);
      for (const Term term : subscript)
        key.back() += term.factor * sum.offsets[term.loop];
    }
    Value &value = operands[key];
    if (value)
      return spread(value, sum.lanes);
    value = cursor.read(factor, sum.offsets, lane, sum.lanes);
    for (const auto &[op, zeroPoint] : factor.conversions) {
      Values inputs = {value};
      if (zeroPoint)
        inputs.push_back(isa<VectorType>(value.getType()) ? spread(zeroPoint, sum.lanes) : zeroPoint);
      value = emitter.createLike(op, inputs, op->getResult(0).getType());
    }
    return spread(value, sum.lanes);
  }

  Value multiplyAdd(Value left, Value right, Value sum) {
    if (!isa<FloatType>(product.sumType()))
      return emitter.create<arith::AddIOp>(sum, emitter.create<arith::MulIOp>(left, right));
    if (isa<VectorType>(sum.getType()))
      return emitter.create<vector::FMAOp>(left, right, sum);
    return emitter.create<math::FmaOp>(left, right, sum);
  }

  /// Adds the products of the current pieces of `unrolled`.
  Values accumulate(ArrayRef<Slot> sums, ArrayRef<unsigned> unrolled, Values values) {
    operands.clear();
    for (const Offsets &tap : cursor.tripsOf(unrolled))
      for (auto [sum, value] : llvm::zip_equal(sums, values)) {
        Slot here = sum;
        for (const unsigned loop : unrolled)
          here.offsets[loop] = tap[loop];
        const Value shared = operand(plan.shared, here);
        value = multiplyAdd(operand(1 - plan.shared, here), shared, value);
      }
    return values;
  }

  /// The taps that slide along the block's rows come last, so that what the rows share is soon done with.
  SmallVector<unsigned> inTapOrder(SmallVector<unsigned> loops) const {
    std::ranges::stable_partition(loops, [&](unsigned loop) {
      const auto holdsBoth = [&](const Subscript &terms) {
        return llvm::count_if(terms,
                              [&](Term term) { return term.loop == loop || term.loop == plan.rowLoop; }) == 2;
      };
      return llvm::none_of(product.inputs,
                           [&](const View &it) { return llvm::any_of(it.subscripts, holdsBoth); });
    });
    return loops;
  }

  Values sumsAcrossLanes(ValueRange carried) {
    const SmallVector<Slot> sums = block->slots();
    const SmallVector<unsigned> loops = product.reductionLoops(product.inputs[1 - plan.shared]);
    SmallVector<int64_t> steps = plan.steps;
    int64_t taps = 1;
    for (const unsigned loop : llvm::reverse(loops)) {
      taps *= product.extents[loop];
      steps[loop] = taps <= plan.unrolledTaps ? product.extents[loop]
                    : loop == loops.back()    ? plan.unroll
                                              : 1;
    }
    return cursor.nest(loops, product.extents, steps, block->start(carried),
                       [&](ValueRange sofar) { return accumulate(sums, inTapOrder(loops), sofar); });
  }

  Values sumsAlongLanes(ValueRange carried) {
    const unsigned lane = *plan.sumLoop;
    SmallVector<Slot> sums = block->slots();
    Values totals = block->start(carried);

    // The whole vectors and the rest differ in type, so each has its own sums.
    const int64_t rest = product.extents[lane] % plan.lanes, whole = product.extents[lane] - rest;
    for (const auto &[first, extent] : {std::pair<int64_t, int64_t>(0, whole), {whole, rest}}) {
      if (extent == 0)
        continue;
      SmallVector<int64_t> extents = product.extents;
      extents[lane] = extent;
      const int64_t lanes = std::min(extent, plan.lanes);
      for (Slot &sum : sums) {
        sum.offsets[lane] = first;
        sum.lanes = lanes;
      }
      // The additive identity is -0.0, because a sum of negative zeros is -0.0.
      const Attribute nothing = isa<FloatType>(product.sumType())
                                    ? TypedAttr(emitter.rewriter.getFloatAttr(product.sumType(), -0.0))
                                    : emitter.rewriter.getZeroAttr(product.sumType());
      const Values zeros(sums.size(), emitter.constant(DenseElementsAttr::get(
                                          VectorType::get(lanes, product.sumType()), nothing)));
      const Values vectors =
          cursor.nest(product.reductionLoops(product.inputs[0]), extents, plan.steps, zeros,
                      [&](ValueRange sofar) { return accumulate(sums, {}, sofar); });
      for (auto [total, vector] : llvm::zip_equal(totals, vectors))
        total = emitter.create<vector::ReductionOp>(
            vector::CombiningKind::ADD, vector, total,
            isa<FloatType>(product.sumType()) ? arith::FastMathFlags::reassoc : arith::FastMathFlags::none);
    }
    return totals;
  }

  Emitter &emitter;
  const BlockPlan &plan;
  /// With panels in the place of the factors that are packed.
  LoopNest product;
  /// What the panels are packed from, by the loops as they were before the panels let some be joined.
  SmallVector<Input, 2> sources;
  SmallVector<int64_t> sourceExtents;
  SmallVector<unsigned> packOrder;
  std::array<View, 2> panels;
  Cursor cursor;
  std::optional<BlockEmitter> block;
  std::map<Offsets, Value> operands;
};

std::string describe(const BlockPlan &plan) {
  const int64_t rows = plan.rowLoop ? plan.steps[*plan.rowLoop] : 1;
  if (plan.sumLoop)
    return llvm::formatv("Vectorized along each sum in pieces of {0}, {1} at a time", plan.lanes, rows);
  if (!plan.laneLoop)
    return "It became scalar loops, as no dimension suits vectors";
  return llvm::formatv("Vectorized in blocks of {0}×{1} outputs that stay in registers{2}{3}", rows,
                       std::max(plan.lanes, plan.steps[*plan.laneLoop]),
                       llvm::is_contained(plan.packs, true) ? ", from a packed panel" : "",
                       llvm::is_contained(plan.folds, true) ? ", with its weights packed into a new resource"
                                                            : "");
}

} // namespace

EmittedProduct emitProduct(Emitter &emitter, LoopNest product, const Core &core, const BlockChoice &choice,
                           const WeightFolder *weights) {
  product.simplify();
  const BlockPlan plan = planBlocks(product, core, choice);
  return {KernelWriter(emitter, product, plan).emit(weights), describe(plan)};
}

} // namespace loupe::passes::products

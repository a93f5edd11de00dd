// Take a channel-first 3×3 convolution. Vectors run along the output's rows, so the image is the factor that
// varies by lane, and a block's rows are a few output channels. For each vector of pixels, the taps of all
// input channels are first copied into a panel. Each block then runs through the panel once: it loads one
// vector, and adds it, times one weight, to each of its rows. In a channel-last layout the roles are the
// other way round.
#include "passes/products/Kernel.h"

#include "passes/products/BlockPlan.h"
#include "passes/products/Cursor.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes::products {
namespace {

struct Sum {
  Offsets offsets;
  int64_t lanes = 1;
};

class KernelWriter {
public:
  KernelWriter(Emitter &emitter, const Product &product, const BlockPlan &plan, const InitialValue &start)
      : emitter(emitter), plan(plan), start(start), product(product), sources(product.factors),
        sourceExtents(product.extents), cursor(emitter, product.extents.size()) {}

  Value emit() {
    const Value whole = product.output.array;
    if (plan.foldedLoop)
      product.output.collapse(product.output.shape.size() - 1);
    packOrder = product.reductionLoops(product.factors[1 - plan.shared]);
    for (const unsigned side : {0, 1})
      if (plan.packs[side])
        makePanel(side);
    product.simplify(/*onlyReductions=*/true);
    for (View *view : std::array<View *, 3>{&product.factors[0], &product.factors[1], &product.output})
      view->array = emitter.collapse(view->array, view->groups);

    const ArrayRef<unsigned> order = plan.order;
    const Values results = cursor.nest(order.take_front(plan.packDepth), product.extents, plan.steps,
                                       carriedFor(product.output.array), [&](ValueRange outer) {
                                         for (const unsigned side : {0, 1})
                                           if (plan.packs[side])
                                             product.factors[side].array = pack(side);
                                         return cursor.nest(order.drop_front(plan.packDepth), product.extents,
                                                            plan.steps, outer, [&](ValueRange carried) {
                                                              return plan.alongSums
                                                                         ? blockAlongSums(carried)
                                                                         : blockAcrossOutputs(carried);
                                                            });
                                       });
    for (const View &panel : panels)
      emitter.release(panel.array);
    return results.empty() ? whole : emitter.expand(results.front(), product.output.groups, shapeOf(whole));
  }

private:
  /// A row for each trip of the reduction. It holds one piece of the parallel loops, so those have no part in
  /// its subscripts but for the lanes, which `positionIn` would count from the piece's start.
  void makePanel(unsigned side) {
    Factor &source = sources[side];
    Subscript row;
    int64_t rows = 1;
    for (const unsigned loop : llvm::reverse(packOrder))
      if (source.uses(loop))
        row.insert(row.begin(), {loop, std::exchange(rows, rows * product.extents[loop])});
    Subscript column = {{*plan.laneLoop}};
    if (plan.foldedLoop)
      column.push_back({*plan.foldedLoop, product.extents[*plan.laneLoop]});
    const int64_t columns = std::max(plan.lanes, plan.steps[*plan.laneLoop]);
    const Value panel = emitter.allocate(
        source.array, {emitter.foldedValueOf({{}, rows}), emitter.foldedValueOf({{}, columns})},
        getElementTypeOrSelf(source.array));
    source.array = emitter.collapse(source.array, source.groups);
    static_cast<View &>(product.factors[side]) = panels[side] = {panel, {row, column}};
  }

  /// Offsets that take a position in a panel back to the start of the current piece.
  Cursor inPanel() const {
    Cursor local = cursor;
    for (const unsigned loop : ArrayRef(plan.order).take_front(plan.packDepth))
      local.pieces[loop].start = {};
    return local;
  }

  Value pack(unsigned side) {
    const Factor &source = sources[side];
    const View &panel = panels[side];
    const unsigned lane = *plan.laneLoop;
    const SmallVector<unsigned> loops =
        llvm::filter_to_vector(packOrder, [&](unsigned loop) { return source.uses(loop); });
    const SmallVector<int64_t> ones(sourceExtents.size(), 1);
    const Values packed =
        cursor.nest(loops, sourceExtents, ones, carriedFor(panel.array), [&](ValueRange carried) {
          const SmallVector<Sum> rows = vectorsOf(plan.foldedLoop, /*folded=*/false);
          if (!isLoadable(source, lane))
            return packElements(source, panel, carried);
          // All loads come first: LLVM can't tell the buffers apart, so it moves none above a store.
          const Values loaded = llvm::map_to_vector(
              rows, [&](const Sum &row) { return cursor.read(source, row.offsets, lane, row.lanes); });
          Values written = carried;
          for (const auto &[row, vector] : llvm::zip_equal(rows, loaded))
            written = emitter.write(vector, arrayIn(written, panel.array),
                                    inPanel().positionIn(panel, row.offsets));
          return written;
        });
    return arrayIn(packed, panel.array);
  }

  /// LLVM makes strided loads of this loop. A `vector.gather` could not be lowered from every layout.
  /// The folded rows are not unrolled: MLIR bufferizes a chain of loops in time exponential in its length.
  Values packElements(const View &source, const View &panel, ValueRange written) {
    SmallVector<unsigned> loops = {*plan.laneLoop};
    if (plan.foldedLoop)
      loops.insert(loops.begin(), *plan.foldedLoop);
    const auto sizes = llvm::map_to_vector(cursor.pieces, [](const Piece &piece) { return piece.size; });
    const SmallVector<int64_t> ones(sizes.size(), 1);
    const Offsets none(sizes.size());
    Cursor within(emitter, sizes.size());
    return within.nest(loops, sizes, ones, written, [&](ValueRange carried) {
      Cursor from = cursor, to = inPanel();
      for (const unsigned loop : loops) {
        from.pieces[loop].start = emitter.add(from.pieces[loop].start, within.pieces[loop].start);
        to.pieces[loop].start = within.pieces[loop].start;
      }
      const Value element = from.read(source, none, std::nullopt, 1);
      return emitter.store(element, arrayIn(carried, panel.array),
                           emitter.valuesOf(to.positionIn(panel, none)));
    });
  }

  /// For each trip of `rows`, those that cover the lane loop's piece.
  SmallVector<Sum> vectorsOf(std::optional<unsigned> rows, bool folded) const {
    const int64_t width = plan.laneLoop ? cursor.pieces[*plan.laneLoop].size : 1;
    SmallVector<Sum> sums;
    for (Offsets offsets : cursor.tripsOf(rows ? ArrayRef(*rows) : ArrayRef<unsigned>()))
      for (int64_t first = 0; first < width; first += plan.lanes) {
        if (plan.laneLoop)
          offsets[*plan.laneLoop] = first;
        sums.push_back({offsets, std::min(plan.lanes, width - first) *
                                     (folded ? cursor.pieces[*plan.foldedLoop].size : 1)});
      }
    return sums;
  }

  Type typeOf(int64_t lanes) const {
    return plan.laneLoop ? VectorType::get(lanes, product.element()) : product.element();
  }

  Value spread(Value value, Type element, int64_t lanes) {
    if (!plan.laneLoop || isa<VectorType>(value.getType()))
      return value;
    return emitter.create<vector::BroadcastOp>(VectorType::get(lanes, element), value);
  }

  /// Ready to be multiplied. Sums that need the same elements get the same value.
  Value operand(unsigned side, const Sum &sum) {
    const Factor &factor = product.factors[side];
    Offsets key = {side, sum.lanes};
    for (const Subscript &subscript : factor.subscripts) {
      key.push_back(0);
      for (const Term term : subscript)
        key.back() += term.factor * sum.offsets[term.loop];
    }
    Value &value = operands[key];
    if (value)
      return value;
    value = (plan.packs[side] ? inPanel() : cursor).read(factor, sum.offsets, plan.laneLoop, sum.lanes);
    for (const auto &[op, zeroPoint] : factor.conversions) {
      Values inputs = {value};
      if (zeroPoint)
        inputs.push_back(isa<VectorType>(value.getType()) ? spread(zeroPoint, zeroPoint.getType(), sum.lanes)
                                                          : zeroPoint);
      value = emitter.createLike(op, inputs, op->getResult(0).getType());
    }
    return value = spread(value, product.element(), sum.lanes);
  }

  Value multiplyAdd(Value left, Value right, Value sum) {
    if (!isa<FloatType>(product.element()))
      return emitter.create<arith::AddIOp>(sum, emitter.create<arith::MulIOp>(left, right));
    if (isa<VectorType>(sum.getType()))
      return emitter.create<vector::FMAOp>(left, right, sum);
    return emitter.create<math::FmaOp>(left, right, sum);
  }

  /// Adds the products of the current pieces of `unrolled`.
  Values accumulate(ArrayRef<Sum> sums, ArrayRef<unsigned> unrolled, Values values) {
    operands.clear();
    for (const Offsets &tap : cursor.tripsOf(unrolled))
      for (auto [sum, value] : llvm::zip_equal(sums, values)) {
        Sum here = sum;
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
      return llvm::none_of(product.factors,
                           [&](const Factor &it) { return llvm::any_of(it.subscripts, holdsBoth); });
    });
    return loops;
  }

  Value startOf(const View &output, const Sum &sum, bool isVector) {
    if (const Value uniform = start.uniform(emitter, isVector ? typeOf(sum.lanes) : product.element()))
      return uniform;
    return cursor.read(output, sum.offsets, isVector ? plan.laneLoop : std::nullopt, sum.lanes);
  }

  Values writeBlock(ArrayRef<Sum> sums, ValueRange values, Values written) {
    for (const auto &[sum, value] : llvm::zip_equal(sums, values)) {
      const Indices at = cursor.positionIn(product.output, sum.offsets);
      const Value array = arrayIn(written, product.output.array);
      written = isa<VectorType>(value.getType()) ? emitter.write(value, array, at)
                                                 : emitter.store(value, array, emitter.valuesOf(at));
    }
    return written;
  }

  View outputIn(ValueRange carried) const {
    View output = product.output;
    output.array = arrayIn(carried, output.array);
    return output;
  }

  Values blockAcrossOutputs(ValueRange carried) {
    const SmallVector<Sum> sums = vectorsOf(plan.rowLoop, plan.foldedLoop.has_value());
    const Values starts =
        llvm::map_to_vector(sums, [&](const Sum &sum) { return startOf(outputIn(carried), sum, true); });
    const SmallVector<unsigned> loops = product.reductionLoops(product.factors[1 - plan.shared]);
    SmallVector<int64_t> steps = plan.steps;
    if (plan.unroll > 1 && !loops.empty())
      steps[loops.back()] = plan.unroll;
    const Values values = cursor.nest(loops, product.extents, steps, starts, [&](ValueRange sofar) {
      return accumulate(sums, inTapOrder(loops), sofar);
    });
    return writeBlock(sums, values, carried);
  }

  Values blockAlongSums(ValueRange carried) {
    const unsigned lane = *plan.laneLoop;
    SmallVector<Sum> sums;
    for (const Offsets &offsets :
         cursor.tripsOf(plan.rowLoop ? ArrayRef(*plan.rowLoop) : ArrayRef<unsigned>()))
      sums.push_back({offsets});
    Values totals =
        llvm::map_to_vector(sums, [&](const Sum &sum) { return startOf(outputIn(carried), sum, false); });

    // The whole vectors and the rest differ in type, so each has its own sums.
    const int64_t rest = product.extents[lane] % plan.lanes, whole = product.extents[lane] - rest;
    for (const auto &[first, extent] : {std::pair<int64_t, int64_t>(0, whole), {whole, rest}}) {
      if (extent == 0)
        continue;
      SmallVector<int64_t> extents = product.extents;
      extents[lane] = extent;
      const int64_t lanes = std::min(extent, plan.lanes);
      for (Sum &sum : sums) {
        sum.offsets[lane] = first;
        sum.lanes = lanes;
      }
      // The additive identity is -0.0, because a sum of negative zeros is -0.0.
      const Attribute nothing = isa<FloatType>(product.element())
                                    ? TypedAttr(emitter.rewriter.getFloatAttr(product.element(), -0.0))
                                    : emitter.rewriter.getZeroAttr(product.element());
      const Values zeros(sums.size(),
                         emitter.constant(DenseElementsAttr::get(cast<ShapedType>(typeOf(lanes)), nothing)));
      const Values vectors =
          cursor.nest(product.reductionLoops(product.factors[0]), extents, plan.steps, zeros,
                      [&](ValueRange sofar) { return accumulate(sums, {}, sofar); });
      for (auto [total, vector] : llvm::zip_equal(totals, vectors))
        total = emitter.create<vector::ReductionOp>(
            vector::CombiningKind::ADD, vector, total,
            isa<FloatType>(product.element()) ? arith::FastMathFlags::reassoc : arith::FastMathFlags::none);
    }
    return writeBlock(sums, totals, carried);
  }

  Emitter &emitter;
  const BlockPlan &plan;
  const InitialValue &start;
  /// With panels in the place of the factors that are packed.
  Product product;
  /// What the panels are packed from, by the loops as they were before the panels let some be joined.
  std::array<Factor, 2> sources;
  SmallVector<int64_t> sourceExtents;
  SmallVector<unsigned> packOrder;
  std::array<View, 2> panels;
  Cursor cursor;
  std::map<Offsets, Value> operands;
};

std::string describe(const BlockPlan &plan) {
  const int64_t rows = plan.rowLoop ? plan.steps[*plan.rowLoop] : 1;
  if (!plan.laneLoop)
    return "It became scalar loops, as no dimension suits vectors";
  if (plan.alongSums)
    return llvm::formatv("Vectorized along each sum in pieces of {0}, {1} at a time", plan.lanes, rows);
  return llvm::formatv("Vectorized in blocks of {0}×{1} outputs that stay in registers{2}", rows,
                       std::max(plan.lanes, plan.steps[*plan.laneLoop]),
                       llvm::is_contained(plan.packs, true) ? ", from a packed panel" : "");
}

} // namespace

EmittedProduct emitProduct(Emitter &emitter, Product product, const InitialValue &start, const Core &core) {
  product.output.array = start.destination;
  product.simplify();
  const BlockPlan plan = planBlocks(product, core);
  return {KernelWriter(emitter, product, plan, start).emit(), describe(plan)};
}

} // namespace loupe::passes::products

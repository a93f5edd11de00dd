#include "passes/products/BlockPlan.h"

#include "passes/emit/Provenance.h"

using namespace mlir;

namespace loupe::passes::products {
namespace {

/// With fewer uses of each element than this, a copy costs more than it saves.
constexpr int64_t usesToPack = 16;
/// A window with up to this many taps is unrolled, so that neighbouring outputs share their loads.
constexpr int64_t unrolledTaps = 25;
constexpr int64_t depthwiseGroup = 2;
/// Bounds the rows of a block by the scalar registers, as each row may need an address.
constexpr int64_t mostRows = 14;

class Planner {
public:
  Planner(const Product &product, const Core &core)
      : product(product), core(core), parallel(product.parallelLoops()),
        perRegister(core.vectorBits / bitsOf(product.element())) {
    for (const Factor &factor : product.factors)
      perRegister = std::min(perRegister, core.vectorBits / bitsOf(getElementTypeOrSelf(factor.array)));
    plan.steps.assign(product.extents.size(), 1);
    plan.order = parallel;
  }

  BlockPlan run() {
    if (!parallel.empty() && product.output.stepAlong(parallel.back()) == 1) {
      plan.laneLoop = parallel.back();
      const auto worth = [&](const Factor &it) { return it.uses(*plan.laneLoop) ? usesOf(it) : 0; };
      plan.shared = worth(product.factors[1]) >= worth(product.factors[0]);
    }
    if (const std::optional<unsigned> loop = loopToSumAlong())
      planAlongSums(*loop);
    else if (plan.laneLoop)
      planAcrossOutputs();
    return plan;
  }

private:
  const Factor &shared() const { return product.factors[plan.shared]; }

  /// How many outputs each element of the factor is for, windows aside.
  int64_t usesOf(const Factor &factor) const {
    int64_t uses = 1;
    for (const unsigned loop : parallel)
      uses *= factor.uses(loop) ? 1 : product.extents[loop];
    return uses;
  }

  /// As in a matrix times a vector: both factors are rows along the sum, and the outputs are not.
  std::optional<unsigned> loopToSumAlong() const {
    const SmallVector<unsigned> loops = product.reductionLoops(product.factors[0]);
    if (loops.empty() ||
        llvm::any_of(product.factors, [&](const Factor &it) { return it.stepAlong(loops.back()) != 1; }))
      return std::nullopt;
    const int64_t depth = product.extents[loops.back()];
    const bool outputsSuit =
        plan.laneLoop && product.extents[*plan.laneLoop] * 2 > std::min(perRegister, depth / 4) &&
        (isLoadable(shared(), *plan.laneLoop) || usesOf(shared()) >= usesToPack || depth < 4 * perRegister);
    return outputsSuit ? std::nullopt : std::optional(loops.back());
  }

  void planAlongSums(unsigned loop) {
    plan.alongSums = true;
    plan.laneLoop = loop;
    plan.lanes = plan.steps[loop] = std::min(product.extents[loop], 4 * perRegister);
    if (parallel.empty())
      return;
    // The larger factor is read once, a few rows at a time.
    const Factor &larger = product.factors[product.factors[1].bytes() > product.factors[0].bytes()];
    const auto others =
        std::ranges::stable_partition(plan.order, [&](unsigned it) { return larger.uses(it); });
    plan.rowLoop = others.begin() == plan.order.begin() ? plan.order.back() : others.begin()[-1];
    plan.steps[*plan.rowLoop] = evenStep(product.extents[*plan.rowLoop], 4);
  }

  void planAcrossOutputs() {
    const unsigned lane = *plan.laneLoop;
    const MatmulTuning &tuning = core.tuning.matmul;
    const bool bothVary = llvm::all_of(product.factors, [&](const Factor &it) { return it.uses(lane); });
    const bool isDepthwise = bothVary || (usesOf(shared()) == 1 && slides());
    const int64_t mostLanes = perRegister * (isDepthwise ? depthwiseGroup : tuning.registersPerGroup);

    for (auto [factor, packs] : llvm::zip_equal(product.factors, plan.packs))
      packs = factor.uses(lane) && !isLoadable(factor, lane);
    plan.lanes = fastestLanes(product.extents[lane], mostLanes);
    const bool overflows =
        !core.memory.caches.empty() && 2 * sharedBytesPerBatch() > core.memory.caches.front().bytes;
    if (!isDepthwise && shared().uses(lane) && usesOf(shared()) >= usesToPack) {
      foldShortRows(mostLanes);
      const bool isPanel = shared().stepAlong(lane) == 1 && shared().shape.back() == plan.lanes;
      plan.packs[plan.shared] |= plan.foldedLoop || shared().stepAlong(lane) != 1 || (overflows && !isPanel);
    }

    // What is too large for the first cache, or packed, is gone through once.
    const auto isOuter = [&](unsigned loop) {
      return (plan.packs[0] && product.factors[0].uses(loop)) ||
             (plan.packs[1] && product.factors[1].uses(loop)) ||
             (overflows && !isDepthwise && shared().uses(loop));
    };
    plan.packDepth = std::ranges::stable_partition(plan.order, isOuter).begin() - plan.order.begin();
    for (const unsigned loop : llvm::drop_begin(plan.order, plan.packDepth))
      if (loop != lane && (!plan.rowLoop || worthAsRows(loop) >= worthAsRows(*plan.rowLoop)))
        plan.rowLoop = loop;

    const int64_t registers = llvm::PowerOf2Ceil(llvm::divideCeil(plan.lanes, perRegister));
    const int64_t sums =
        isDepthwise ? depthwiseSums() / registers : std::min(tuning.registersForSums / registers, mostRows);
    int64_t rows = 1;
    if (plan.rowLoop)
      rows = plan.steps[*plan.rowLoop] = evenStep(product.extents[*plan.rowLoop], std::max<int64_t>(sums, 1));
    // With few rows, more vectors keep the unit busy.
    const int64_t vectors = plan.foldedLoop ? 1 : std::clamp<int64_t>(sums / rows / 2, 1, 3);
    plan.steps[lane] = std::min(product.extents[lane], vectors * plan.lanes);

    const SmallVector<unsigned> reductions = product.reductionLoops(shared());
    int64_t taps = 1;
    for (const unsigned loop : llvm::reverse(reductions)) {
      taps *= product.extents[loop];
      if (isDepthwise && taps <= unrolledTaps)
        plan.steps[loop] = product.extents[loop];
    }
    plan.unroll = isDepthwise ? 1 : tuning.unroll;
  }

  int64_t sharedBytesPerBatch() const {
    int64_t bytes = shared().bytes();
    for (const unsigned loop : parallel)
      bytes /= product.factors[0].uses(loop) && product.factors[1].uses(loop) ? product.extents[loop] : 1;
    return bytes;
  }

  /// In registers. LLVM moves a block's loads to its start, and with strides they are too many to hold.
  int64_t depthwiseSums() const {
    for (const Factor &factor : product.factors)
      for (const Subscript &subscript : factor.subscripts)
        if (subscript.size() > 1 && llvm::any_of(subscript, [](Term term) { return term.factor > 1; }))
          return 4;
    return 8;
  }

  /// Whether a window slides over the shared factor.
  bool slides() const {
    return llvm::any_of(shared().subscripts, [](const Subscript &it) { return it.size() > 1; });
  }

  std::pair<bool, int64_t> worthAsRows(unsigned loop) const {
    return {!shared().uses(loop), std::min(product.extents[loop], mostRows / 2)};
  }

  void foldShortRows(int64_t mostLanes) {
    const unsigned lane = *plan.laneLoop;
    const int64_t width = product.extents[lane];
    if (parallel.size() < 2 || 2 * width > mostLanes || !canFlatten(product.output.array))
      return;
    const unsigned loop = parallel.end()[-2];
    const Subscripts &subscripts = product.output.subscripts;
    const Factor &other = product.factors[1 - plan.shared];
    if (other.uses(loop) || !shared().uses(loop) || subscripts.back().size() != 1 ||
        subscripts.end()[-2].size() != 1)
      return;
    plan.foldedLoop = loop;
    plan.steps[loop] = fastestStep(product.extents[loop], mostLanes / width,
                                   [&](int64_t rows) { return costOfVector(rows * width); });
    plan.lanes = plan.steps[loop] * width;
  }

  /// An instruction costs by its register group, however few lanes it uses.
  int64_t costOfVector(int64_t lanes) const {
    return 2 * llvm::PowerOf2Ceil(llvm::divideCeil(lanes, perRegister)) + 1;
  }

  /// Of equal ones, a step that leaves no tail is best, and then the largest.
  static int64_t fastestStep(int64_t extent, int64_t most, function_ref<int64_t(int64_t)> costOf) {
    return std::ranges::min(
        llvm::to_vector(llvm::seq_inclusive<int64_t>(1, std::min(extent, most))), {}, [&](int64_t step) {
          const int64_t tail = extent % step;
          return std::tuple(extent / step * costOf(step) + (tail ? costOf(tail) : 0), tail != 0, -step);
        });
  }

  int64_t fastestLanes(int64_t extent, int64_t most) const {
    return fastestStep(extent, most, [&](int64_t lanes) { return costOfVector(lanes); });
  }

  /// A block of few rows waits for its loads.
  static int64_t evenStep(int64_t extent, int64_t most) {
    return fastestStep(extent, most, [&](int64_t rows) { return std::max(rows, most / 2) + 1; });
  }

  const Product &product;
  const Core &core;
  SmallVector<unsigned> parallel;
  int64_t perRegister;
  BlockPlan plan;
};

} // namespace

bool isLoadable(const View &view, unsigned laneLoop) { return view.stepAlong(laneLoop).value_or(3) <= 2; }

BlockPlan planBlocks(const Product &product, const Core &core) { return Planner(product, core).run(); }

} // namespace loupe::passes::products

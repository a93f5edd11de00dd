#include "passes/products/BlockPlan.h"

#include "passes/emit/Provenance.h"

using namespace mlir;

namespace loupe::passes::products {
namespace {

/// With fewer uses of each element than this, a copy costs more than it saves.
constexpr int64_t usesToPack = 16;
/// A copy of single elements costs so much more that it needs this many.
constexpr int64_t usesToTranspose = 128;
/// A depthwise layer reuses nothing but its window, so it unrolls a larger one.
constexpr int64_t depthwiseTaps = 25;
/// Bounds the rows of a block by the scalar registers, as each row may need an address.
constexpr int64_t mostRows = 14;
constexpr int64_t vectorRegisters = 32;
/// For each value of the epilogues that are emitted together.
constexpr int64_t epilogueRegisters = 4;
/// Along a sum, the outputs of one block can share loads that are this many elements apart.
constexpr int64_t longestStepAlongSum = 4;

/// How many outputs each element of the factor is for, windows aside.
int64_t usesOf(const LoopNest &product, const View &factor) {
  int64_t uses = 1;
  for (const unsigned loop : product.parallelLoops())
    uses *= factor.uses(loop) ? 1 : product.extents[loop];
  return uses;
}

/// Of equal ones, a step that leaves no remainder is best, and then the largest.
int64_t fastestStep(int64_t extent, int64_t most, function_ref<int64_t(int64_t)> costOf) {
  return std::ranges::min(
      llvm::to_vector(llvm::seq_inclusive<int64_t>(1, std::min(extent, most))), {}, [&](int64_t step) {
        const int64_t rest = extent % step;
        return std::tuple(extent / step * costOf(step) + (rest ? costOf(rest) : 0), rest != 0, -step);
      });
}

/// A block of few rows waits for its loads.
int64_t evenStep(int64_t extent, int64_t most) {
  return fastestStep(extent, most, [&](int64_t rows) { return std::max(rows, most / 2) + 1; });
}

class Planner {
public:
  Planner(const LoopNest &product, const Core &core, const BlockChoice &choice)
      : product(product), core(core), choice(choice), parallel(product.parallelLoops()),
        perRegister(core.vectorBits / bitsOf(product.sumType())), depthwise(isDepthwise(product)),
        block((depthwise ? core.tuning.depthwise : core.tuning.dense).front()) {
    for (const View &factor : product.inputs)
      perRegister = std::min(perRegister, core.vectorBits / bitsOf(factor.element()));
    for (const auto member :
         {&BlockTuning::lmul, &BlockTuning::registers, &BlockTuning::vectors, &BlockTuning::unroll})
      block.*member = choice.block.*member > 0 ? choice.block.*member : block.*member;
    plan.steps.assign(product.extents.size(), 1);
    plan.order = parallel;
  }

  BlockPlan run() {
    const Lanes lanes = choice.lanes && loopOf(*choice.lanes) ? *choice.lanes : worthTrying().front();
    if (const std::optional<unsigned> loop = loopOf(lanes); loop && lanes == Lanes::Sums)
      planAlongSums(*loop);
    else if (loop)
      planAcrossOutputs(*loop);
    return plan;
  }

  SmallVector<Lanes> worthTrying() const {
    const std::optional<unsigned> column = loopOf(Lanes::Columns), row = loopOf(Lanes::Rows),
                                  sum = loopOf(Lanes::Sums);
    const View &varying = product.inputs[column ? sharedFor(*column) : 0];
    const int64_t width = column ? product.extents[*column] : 0, depth = sum ? product.extents[*sum] : 0;
    const bool isTransposed = column && !varying.isLoadable(*column) && !choice.mayFold[sharedFor(*column)];
    const int64_t uses = usesOf(product, varying);
    const bool isNarrow = width <= perRegister;

    // Short rows can fill a vector together. That beats transposing the other factor for few uses.
    const bool joinsRows = column && loopToFold(*column) &&
                           usesOf(product, product.inputs[1 - sharedFor(*column)]) < usesToTranspose;

    SmallVector<std::pair<int, Lanes>> ranked = {{2, Lanes::Columns}};
    if (row && !depthwise && uses >= perRegister / 2 &&
        ((isNarrow && !joinsRows) || (isTransposed && uses < 2 * usesToTranspose) ||
         choice.mayFold[sharedFor(*row)]))
      ranked.emplace_back(isTransposed && uses < usesToTranspose && uses >= perRegister && !isNarrow ? 1 : 3,
                          Lanes::Rows);
    if (sum && ((isNarrow && depth >= width) || (isTransposed && uses < usesToPack))) {
      const bool isContiguous =
          llvm::all_of(product.inputs, [&](const View &it) { return it.stepAlong(*sum) == 1; });
      const bool wins = width * 2 <= std::min(perRegister, depth / 4) ||
                        (isTransposed && uses < perRegister && depth >= 4 * perRegister);
      ranked.emplace_back(isContiguous && wins ? 0 : 4, Lanes::Sums);
    }
    llvm::sort(ranked);
    return llvm::to_vector(llvm::make_second_range(ranked));
  }

private:
  const View &shared() const { return product.inputs[plan.shared]; }

  /// The factor that varies along the lanes. If both do, the one that more outputs share.
  unsigned sharedFor(unsigned lane) const {
    const auto worth = [&](const View &it) { return it.uses(lane) ? usesOf(product, it) : 0; };
    return worth(product.inputs[1]) >= worth(product.inputs[0]);
  }

  std::optional<unsigned> loopOf(Lanes lanes) const {
    if (lanes == Lanes::Sums) {
      const SmallVector<unsigned> loops = product.reductionLoops(product.inputs[0]);
      const auto suits = [&](const View &it) {
        const int64_t step = it.stepAlong(loops.back()).value_or(longestStepAlongSum + 1);
        return step <= longestStepAlongSum || (isNarrowMatrix(it, loops.back()) && canFlatten(it.array));
      };
      return !loops.empty() && llvm::all_of(product.inputs, suits) ? std::optional(loops.back())
                                                                   : std::nullopt;
    }
    if (parallel.empty() || product.output.stepAlong(parallel.back()) != 1)
      return std::nullopt;
    if (lanes == Lanes::Columns)
      return parallel.back();
    const View &other = product.inputs[1 - sharedFor(parallel.back())];
    for (const unsigned loop : llvm::reverse(parallel))
      if (!other.uses(parallel.back()) && other.uses(loop) &&
          !product.inputs[sharedFor(parallel.back())].uses(loop))
        return loop;
    return std::nullopt;
  }

  /// Its last two dimensions, once they are joined, have a short step along the loop.
  static bool isNarrowMatrix(const View &view, unsigned loop) {
    return view.shape.size() > 1 && view.dimOf(loop) == view.shape.size() - 2 &&
           std::ranges::find(view.subscripts.end()[-2], loop, &Term::loop)->factor * view.shape.back() <=
               longestStepAlongSum;
  }

  void planAlongSums(unsigned loop) {
    plan.sumLoop = loop;
    plan.lanes = plan.steps[loop] = std::min(product.extents[loop], block.lmul * perRegister);
    if (parallel.empty())
      return;
    // The larger factor is read once, a few rows at a time.
    const View &larger = product.inputs[product.inputs[1].bytes() > product.inputs[0].bytes()];
    const auto others =
        std::ranges::stable_partition(plan.order, [&](unsigned it) { return larger.uses(it); });
    plan.rowLoop = others.begin() == plan.order.begin() ? plan.order.back() : others.begin()[-1];
    plan.steps[*plan.rowLoop] = evenStep(product.extents[*plan.rowLoop], 4);
  }

  void planAcrossOutputs(unsigned lane) {
    plan.laneLoop = lane;
    plan.shared = sharedFor(lane);
    const int64_t mostLanes = perRegister * block.lmul;
    for (auto [factor, packs] : llvm::zip_equal(product.inputs, plan.packs))
      packs = factor.uses(lane) && !factor.isLoadable(lane);
    plan.lanes =
        fastestStep(product.extents[lane], mostLanes, [&](int64_t lanes) { return costOfVector(lanes); });
    const bool overflows =
        !core.memory.caches.empty() && 2 * sharedBytesPerBatch() > core.memory.caches.front().bytes;
    const bool mayFold = choice.mayFold[plan.shared] && !depthwise;
    if (!depthwise && shared().uses(lane) &&
        (usesOf(product, shared()) >= usesToPack || mayFold || lane != parallel.back())) {
      foldShortRows(mostLanes);
      const bool isPanel = shared().stepAlong(lane) == 1 && shared().shape.back() == plan.lanes;
      plan.packs[plan.shared] |= plan.foldedLoop || shared().stepAlong(lane) != 1 || (overflows && !isPanel);
    }

    // What is too large for the first cache, or packed, is gone through once.
    const auto isOuter = [&](unsigned loop) {
      return (plan.packs[0] && product.inputs[0].uses(loop)) ||
             (plan.packs[1] && product.inputs[1].uses(loop)) ||
             (overflows && !depthwise && shared().uses(loop));
    };
    plan.packDepth = std::ranges::stable_partition(plan.order, isOuter).begin() - plan.order.begin();
    for (const unsigned loop : llvm::drop_begin(plan.order, plan.packDepth))
      if (loop != lane && (!plan.rowLoop || worthAsRows(loop) >= worthAsRows(*plan.rowLoop)))
        plan.rowLoop = loop;
    sizeBlock(lane);

    plan.folds[plan.shared] = mayFold && !plan.foldedLoop && std::exchange(plan.packs[plan.shared], false);
    const View &other = product.inputs[1 - plan.shared];
    plan.folds[1 - plan.shared] = choice.mayFold[1 - plan.shared] && !depthwise && plan.rowLoop &&
                                  other.uses(*plan.rowLoop) && !other.uses(lane);
    plan.unroll = depthwise ? 1 : block.unroll;
    plan.unrolledTaps = depthwise ? depthwiseTaps : 2 * block.unroll + 1;
    plan.interleaved =
        std::max<int64_t>(epilogueRegisters / registersOf(plan.lanes * product.epilogue.widestBits() /
                                                          bitsOf(product.sumType())),
                          1);
  }

  void sizeBlock(unsigned lane) {
    const auto registersFor = [&](int64_t width) {
      return width / plan.lanes * registersOf(plan.lanes) +
             (width % plan.lanes ? registersOf(width % plan.lanes) : 0);
    };
    int64_t &width = plan.steps[lane];
    width = std::min(product.extents[lane], plan.foldedLoop ? plan.lanes : block.vectors * plan.lanes);
    // A short remainder would take a pass of its own over the other factor.
    if (!depthwise && !plan.foldedLoop && 2 * product.extents[lane] <= 3 * width && lane != parallel.back())
      width = product.extents[lane];
    // LLVM moves a block's loads to its start, and with strides they are too many to hold.
    const int64_t registers = depthwise && isStrided() ? block.registers / 2 : block.registers;
    const int64_t perRow = registersFor(plan.foldedLoop ? plan.lanes : width);
    int64_t most = std::clamp<int64_t>(registers / perRow, 1, mostRows);
    // One more row is worth its registers where it takes the loop whole, as in a 7×7 image.
    if (plan.rowLoop && product.extents[*plan.rowLoop] == most + 1 && (most + 2) * perRow <= vectorRegisters)
      ++most;
    const int64_t rows =
        plan.rowLoop ? plan.steps[*plan.rowLoop] = evenStep(product.extents[*plan.rowLoop], most) : 1;
    // With few rows, more vectors keep the unit busy.
    if (!plan.foldedLoop && width <= plan.lanes)
      width = std::min(product.extents[lane], width * std::clamp<int64_t>(most / rows / 2, 1, 3));
  }

  int64_t sharedBytesPerBatch() const {
    int64_t bytes = shared().bytes();
    for (const unsigned loop : parallel)
      bytes /= product.inputs[0].uses(loop) && product.inputs[1].uses(loop) ? product.extents[loop] : 1;
    return bytes;
  }

  bool isStrided() const {
    for (const View &factor : product.inputs)
      for (const Subscript &subscript : factor.subscripts)
        if (subscript.size() > 1 && llvm::any_of(subscript, [](Term term) { return term.factor > 1; }))
          return true;
    return false;
  }

  std::pair<bool, int64_t> worthAsRows(unsigned loop) const {
    return {!shared().uses(loop), std::min(product.extents[loop], mostRows / 2)};
  }

  /// The loop whose trips can stand side by side in a vector along `lane`.
  std::optional<unsigned> loopToFold(unsigned lane) const {
    const auto *place = llvm::find(parallel, lane);
    const unsigned factor = sharedFor(lane);
    if (place == parallel.begin() || product.inputs[1 - factor].uses(place[-1]) ||
        !product.inputs[factor].uses(place[-1]))
      return std::nullopt;
    return place[-1];
  }

  void foldShortRows(int64_t mostLanes) {
    const int64_t width = product.extents[*plan.laneLoop];
    plan.foldedLoop = 2 * width > mostLanes ? std::nullopt : loopToFold(*plan.laneLoop);
    if (!plan.foldedLoop)
      return;
    const unsigned loop = *plan.foldedLoop;
    plan.steps[loop] = fastestStep(product.extents[loop], mostLanes / width,
                                   [&](int64_t rows) { return costOfVector(rows * width); });
    plan.lanes = plan.steps[loop] * width;
  }

  int64_t registersOf(int64_t lanes) const {
    return llvm::PowerOf2Ceil(llvm::divideCeil(lanes, perRegister));
  }
  /// An instruction costs by its register group, however few lanes it uses.
  int64_t costOfVector(int64_t lanes) const { return 2 * registersOf(lanes) + 1; }

  const LoopNest &product;
  const Core &core;
  const BlockChoice &choice;
  SmallVector<unsigned> parallel;
  int64_t perRegister;
  bool depthwise;
  BlockTuning block;
  BlockPlan plan;
};

} // namespace

bool isDepthwise(const LoopNest &product) {
  const SmallVector<unsigned> parallel = product.parallelLoops();
  const auto variesByLane = [&](const View &it) { return !parallel.empty() && it.uses(parallel.back()); };
  const auto holdsWindow = [&](const Subscript &terms) {
    const size_t taps = llvm::count_if(terms, [&](Term term) { return !product.output.uses(term.loop); });
    return taps > 0 && taps < terms.size();
  };
  return llvm::all_of(product.inputs, variesByLane) || llvm::any_of(product.inputs, [&](const View &it) {
           return variesByLane(it) && usesOf(product, it) == 1 && llvm::any_of(it.subscripts, holdsWindow);
         });
}

BlockPlan planBlocks(const LoopNest &product, const Core &core, const BlockChoice &choice) {
  return Planner(product, core, choice).run();
}

SmallVector<Lanes> lanesWorthTrying(const LoopNest &product, const Core &core, const BlockChoice &choice) {
  return Planner(product, core, choice).worthTrying();
}

} // namespace loupe::passes::products

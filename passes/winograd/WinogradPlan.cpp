// The sizes and the work that follow from a plan.
#include "passes/winograd/Convolution.h"

namespace loupe::passes::winograd {
namespace {

int64_t countOf(const ByDim<int64_t> &sizes, const Layout &dims) { return llvm::product_of(sizes.in(dims)); }

/// Adds a stage's loop nest along one axis. `points` is the layout of the side that has points along it.
void addPass(Work &work, const WinogradPlan &plan, Stage stage, Axis axis, const ByDim<int64_t> &sizes,
             Layout points, Layout pixels) {
  const Recipe recipe = recipeFor(stage, plan.algorithm.fmr, plan.scaling);
  llvm::erase_if(points, [&](Dim dim) { return dim == pointDim(axis) || sizes[dim] == 1; });
  const int64_t trips = countOf(sizes, points);
  work.transformMultiplications += trips * recipe.multiplications();

  const double pixelAccesses = stage == Stage::Output ? recipe.outputs.size() : recipe.inputs;
  const double ops = recipe.inputs + recipe.steps.size() + recipe.outputs.size();
  if (!plan.form.decomposed || points.empty()) {
    work.time += double(trips) * recipe.inputs * recipe.outputs.size();
    return;
  }
  const Dim innermost = points.back();
  llvm::erase_if(pixels, [&](Dim dim) { return sizes[dim] == 1; });
  // LLVM prefers a width that divides the trip count, down to half a register.
  const int64_t half = plan.lanesPerRegister / 2;
  const int64_t width = sizes[innermost] % plan.lanesPerRegister == half ? half : plan.lanesPerRegister;
  work.time += double(trips) / sizes[innermost] * (llvm::divideCeilSigned(sizes[innermost], width) + 1) * ops;
  if (!pixels.empty() && innermost != pixels.back())
    work.time += trips * pixelAccesses / 2;
}

} // namespace

Layout WinogradPlan::pointLayout(Stage stage) const {
  if (lanes == Lanes::Channels)
    return mlirPointLayout(stage);
  if (stage == Stage::Filter)
    return {PointRow, PointColumn, Feature, Channel};
  return {PointRow, PointColumn, stage == Stage::Input ? Channel : Feature, Batch, TileRow, TileColumn};
}

ByDim<int64_t> WinogradPlan::sizes(const Convolution &convolution, Stage stage) const {
  ByDim<int64_t> sizes{};
  sizes[Batch] = convolution.output.size(Batch);
  sizes[Feature] = convolution.output.size(Feature);
  sizes[Channel] = convolution.filter.size(Channel);
  for (Axis axis : axes) {
    sizes[tileDim(axis)] = llvm::divideCeilSigned(convolution.output.size(pixelDim(axis)), algorithm.m(axis));
    sizes[pointDim(axis)] = algorithm.points(axis);
    sizes[pixelDim(axis)] = algorithm.pixels(stage, axis, sizes[tileDim(axis)]);
  }
  return sizes;
}

std::pair<std::optional<Dim>, int64_t> WinogradPlan::blockingFor(const Convolution &convolution,
                                                                 bool isFolded) const {
  // About what the second cache holds. But a block must fill the registers of the matmul.
  const llvm::ArrayRef<Cache> nearest = llvm::ArrayRef(core->memory.caches).take_front(2);
  const int64_t blockBytes = nearest.empty() ? int64_t{1} << 30 : nearest.back().bytes;
  const int64_t blockElements = blockBytes * 8 / core->vectorBits * lanesPerRegister;
  const int64_t blockLanes = core->tuning.dense.front().lmul * lanesPerRegister;
  constexpr int64_t fewestTiles = 24;
  const ByDim<int64_t> all = sizes(convolution, Stage::Output);
  const int64_t points = countOf(all, {PointRow, PointColumn}),
                tiles = countOf(all, {Batch, TileRow, TileColumn});
  const int64_t filter = isFolded ? 0 : points * all[Channel] * all[Feature];
  const int64_t perTile = points * (all[Channel] + all[Feature]);
  if (!form.decomposed || filter + tiles * perTile <= 2 * blockElements)
    return {};
  const auto evenly = [](int64_t count, int64_t least) {
    const int64_t wanted = std::clamp<int64_t>(least, 1, count);
    for (const int64_t step : llvm::seq(wanted, 2 * wanted))
      if (count % step == 0)
        return step;
    return wanted;
  };
  if (filter > tiles * perTile) {
    const int64_t step =
        std::max<int64_t>(blockElements / (points * (all[Channel] + tiles)) / blockLanes, 1) * blockLanes;
    return {step < all[Feature] ? std::optional(Feature) : std::nullopt, step};
  }
  const int64_t least = std::max(blockElements / perTile, lanes == Lanes::Tiles ? blockLanes : fewestTiles);
  const int64_t step = evenly(all[TileRow], least / all[TileColumn]);
  return {step < all[TileRow] || all[Batch] > 1 ? std::optional(Row) : std::nullopt,
          step * algorithm.m(Vertical)};
}

bool WinogradPlan::isPadded(const Convolution &convolution) const {
  return llvm::any_of(axes,
                      [&](Axis axis) { return convolution.output.size(pixelDim(axis)) % algorithm.m(axis); });
}

Work workOf(const Convolution &convolution, const WinogradPlan &plan, bool isFolded) {
  Work work;
  for (Stage stage : {Stage::Filter, Stage::Input, Stage::Output}) {
    if (stage == Stage::Filter && isFolded)
      continue;
    const ByDim<int64_t> sizes = plan.sizes(convolution, stage);
    const Layout points = plan.pointLayout(stage);
    const Layout &pixels = convolution.pixels(stage).layout;
    const auto [vertical, horizontal] = plan.algorithm.transforms;
    const Layout halfway = halfwayLayout(stage, points);
    if (!vertical || !horizontal) {
      addPass(work, plan, stage, vertical ? Vertical : Horizontal, sizes, points, pixels);
    } else {
      const bool startsInPoints = stage == Stage::Output;
      addPass(work, plan, stage, startsInPoints ? Vertical : Horizontal, sizes, points, halfway);
      addPass(work, plan, stage, startsInPoints ? Horizontal : Vertical, sizes, halfway, pixels);
    }
  }

  const ByDim<int64_t> sizes = plan.sizes(convolution, Stage::Output);
  const int64_t depth = countOf(sizes, {PointRow, PointColumn, Channel});
  int64_t rows = countOf(sizes, {Batch, TileRow, TileColumn});
  int64_t columns = sizes[Feature];
  work.matmulMultiplications = depth * rows * columns;
  if (!plan.form.decomposed) {
    work.time += work.matmulMultiplications;
    return work;
  }
  if (plan.lanes == Lanes::Tiles)
    std::swap(rows, columns);
  const auto vectorsOf = [&](int64_t count) {
    return double(llvm::divideCeilSigned(count, plan.lanesPerRegister));
  };
  work.time += double(depth) * double(rows + 1) * vectorsOf(columns);
  const Array &output = convolution.output;
  const Dim last = output.layout.back();
  const int64_t outputRows = llvm::product_of(shapeOf(output.value)) / output.size(last);
  work.directTime = double(outputRows) * vectorsOf(output.size(last)) *
                    double(sizes[Channel] * plan.algorithm.r(Vertical) * plan.algorithm.r(Horizontal));
  return work;
}

} // namespace loupe::passes::winograd

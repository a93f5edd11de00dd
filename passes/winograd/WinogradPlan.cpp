// The sizes and the work that follow from a plan.
#include "passes/winograd/Convolution.h"

#include "passes/winograd/Matmul.h"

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

bool WinogradPlan::isPadded(const Convolution &convolution) const {
  return llvm::any_of(axes,
                      [&](Axis axis) { return convolution.output.size(pixelDim(axis)) % algorithm.m(axis); });
}

Work workOf(const Convolution &convolution, const WinogradPlan &plan) {
  Work work;
  for (Stage stage : {Stage::Filter, Stage::Input, Stage::Output}) {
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
  const RegisterBlock block = registerBlockFor(rows, columns, plan.lanesPerRegister, plan.matmul);
  const int64_t registers = llvm::PowerOf2Ceil(llvm::divideCeilSigned(block.lanes, plan.lanesPerRegister));
  const int64_t blocks =
      llvm::divideCeilSigned(rows, block.rows) * llvm::divideCeilSigned(columns, block.lanes);
  work.time += double(depth) * blocks * (block.rows + 1) * (registers + 1);
  return work;
}

} // namespace loupe::passes::winograd

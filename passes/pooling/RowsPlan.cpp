#include "passes/pooling/RowsPlan.h"

#include "passes/emit/Provenance.h"
#include "passes/pooling/Reduction.h"

using namespace mlir;

namespace loupe::passes::pooling {
namespace {

/// Bounds on the size of the IR: the window positions of one output, and those and the vectors of one step.
constexpr int64_t unrolledPositions = 25;
constexpr int64_t positionsPerStep = 100;
constexpr int64_t vectorsPerStep = 8;

/// Unrolls from the innermost axis outwards, and stops at the first that is too large: the order holds.
SmallVector<int64_t, 5> windowStepsOf(const PoolingOp &pooling) {
  SmallVector<int64_t, 5> steps(pooling.rank(), 1);
  int64_t unrolled = 1;
  for (unsigned dim = pooling.rank(); dim-- > 0;) {
    const int64_t window = pooling.axes[dim].window;
    if (ShapedType::isDynamic(window) || window > unrolledPositions / unrolled) {
      if (unrolled == 1)
        steps[dim] = ShapedType::isDynamic(window) ? 4 : 8;
      break;
    }
    steps[dim] = window;
    unrolled *= window;
  }
  return steps;
}

/// To flatten a tensor of unknown strides, bufferization copies it into a packed one, unless it is a single
/// row.
bool canGatherFlat(Value input) {
  if (isa<MemRefType>(input.getType()))
    return canFlatten(input);
  const Provenance from = provenanceOf(input);
  return from.storage == Storage::Packed || (from.storage == Storage::OfArgument && !from.isOneRow);
}

/// Flattening a slice of an argument would copy it under any pipeline.
bool canGatherAlongRows(Value input) {
  if (isa<MemRefType>(input.getType()))
    return true;
  const Provenance from = provenanceOf(input);
  return from.storage == Storage::Packed || (canGatherFlat(input) && !from.isSlice);
}

/// The channels in one vector of `lanes`, or 0 where rows are better.
int64_t planesPerVector(const PoolingOp &pooling, int64_t lanes, const PoolingTuning &core) {
  const std::optional<int64_t> outputs = planeOutputs(pooling);
  if (!outputs || !canGatherFlat(pooling.input) || !canFlatten(pooling.output))
    return 0;
  if (*outputs > 1 && llvm::any_of(pooling.input.getType().getShape().drop_front(2), ShapedType::isDynamic))
    return 0;
  // MLIR can't lower the `expand_shape` that would bring two unknown sizes back.
  if (pooling.onTensors() && pooling.output.getType().getNumDynamicDims() > 1)
    return 0;
  const int64_t width = pooling.axes.back().size;
  const int64_t available =
      std::min(lanes, pooling.axes[0].largestSize) * std::min(lanes, pooling.axes[1].largestSize);
  const int64_t planes = std::min(lanes / *outputs, available);
  const int64_t widest = pooling.axes.back().stride == 1 ? 2 : core.planeWidth;
  return width <= widest && planes * *outputs > width ? planes : 0;
}

/// As in a global maximum. A reduction across lanes costs about as much as 32 elements of strided loads.
bool hasLongWindows(const PoolingOp &pooling) {
  const Axis &axis = pooling.axes.back();
  if (!isAssociative(pooling) || pooling.outputElement().isIndex() || axis.dilation > 1)
    return false;
  return ShapedType::isDynamic(axis.window) ? axis.size == 1
                                            : axis.window >= 32 && (axis.stride > 2 || axis.largestSize < 8);
}

Access accessAlongRows(const PoolingOp &pooling, const PoolingTuning &core) {
  const Axis &axis = pooling.axes.back();
  if (axis.stride == 1)
    return Access::Contiguous;
  // Beyond two, only a segment load de-interleaves cheaply, and that needs whole groups.
  const bool segments = core.hasFastSegmentLoads && axis.stride <= 4 && axis.window >= axis.stride &&
                        axis.window <= unrolledPositions;
  return axis.stride == 2 || segments || !canGatherAlongRows(pooling.input) ? Access::Deinterleaved
                                                                            : Access::Strided;
}

bool foldsRowsFirst(const PoolingOp &pooling, const RowsPlan &plan, const PoolingTuning &core) {
  const Axis &axis = pooling.axes.back();
  const bool hasRows = pooling.channelsFirst && plan.windowSteps[pooling.rank() - 2] > 1;
  if (!hasRows || !isAssociative(pooling) || pooling.cast || axis.dilation > 1 || core.hasFastSegmentLoads)
    return false;
  return core.hasSlowPicks ? axis.stride == 2 : axis.stride <= 2 && !needsNanProbe(pooling);
}

/// As few pieces as `most` allows, and of one size if that divides, so that there is no tail.
int64_t evenStep(const Axis &axis, int64_t most) {
  if (ShapedType::isDynamic(axis.size))
    return std::min(most, axis.largestSize);
  const int64_t pieces = llvm::divideCeil(axis.size, most);
  return axis.size % pieces == 0 ? axis.size / pieces : most;
}

/// An instruction costs by its register group, however few lanes it uses: 17 lanes are slower as one piece
/// than as 16 and 1. `spare` lanes of each group stay free for sliding.
int64_t fastestLanes(const Axis &axis, const RowsPlan &plan, int64_t most, int64_t fewest, int64_t spare) {
  if (ShapedType::isDynamic(axis.size))
    return evenStep(axis, std::max<int64_t>(std::min(most, 2 * fewest) - spare, 1));
  // What one more piece costs, in lanes. A strided load pays for each lane, which dwarfs all else.
  const int64_t overhead = plan.access == Access::Strided ? fewest / 4 : fewest;
  const auto costOfPiece = [&](int64_t lanes) -> int64_t {
    return lanes ? llvm::PowerOf2Ceil(lanes + spare) + overhead : 0;
  };
  const auto cost = [&](int64_t lanes) {
    return axis.size / lanes * costOfPiece(lanes) + costOfPiece(axis.size % lanes);
  };
  SmallVector<int64_t> choices;
  for (int64_t group = most; group >= std::min(most, fewest); group /= 2) {
    const int64_t lanes = std::clamp<int64_t>(group - spare, 1, axis.size);
    if (!plan.segmentLoads)
      choices.push_back(evenStep(axis, lanes));
    choices.push_back(lanes);
  }
  return *llvm::min_element(choices, [&](int64_t left, int64_t right) { return cost(left) < cost(right); });
}

} // namespace

std::optional<int64_t> planeOutputs(const PoolingOp &pooling) {
  const ArrayRef<int64_t> plane = pooling.output.getType().getShape().drop_front(2);
  if (!pooling.channelsFirst || llvm::any_of(plane, ShapedType::isDynamic))
    return std::nullopt;
  return ShapedType::getNumElements(plane);
}

PoolingOp withFewChannelsJoined(const PoolingOp &pooling, const Settings &settings) {
  const int64_t channels = pooling.axes.back().size;
  if (pooling.channelsFirst || ShapedType::isDynamic(channels) ||
      channels * pooling.elementBits() >= settings.core->vectorBits ||
      pooling.input.getType().getShape().back() != channels ||
      (channels > 1 && pooling.axes[pooling.widthDim()].stride > 1) || !canFlatten(pooling.input) ||
      !canFlatten(pooling.output))
    return pooling;
  PoolingOp joined = pooling;
  joined.axes.pop_back();
  Axis &row = joined.axes.back();
  if (ShapedType::isStatic(row.size))
    row.size *= channels;
  row.largestSize = std::min(row.largestSize, std::numeric_limits<int64_t>::max() / channels) * channels;
  row.dilation *= channels;
  return joined;
}

RowsPlan planRows(const PoolingOp &pooling, const Settings &settings) {
  const PoolingTuning &core = settings.core->tuning.pooling;
  RowsPlan plan;
  plan.windowSteps = windowStepsOf(pooling);
  const int64_t inputBits = bitsOf(pooling.inputElement());
  const int64_t perRegister =
      llvm::divideCeil(settings.core->vectorBits, std::max(inputBits, bitsOf(workingElement(pooling))));
  const int64_t widestGroup = 8 * settings.core->vectorBits / pooling.elementBits();
  const Axis &lane = pooling.axes.back();
  const Axis &neighbours = pooling.axes[pooling.rank() - 2];
  if (hasLongWindows(pooling)) {
    plan.access = Access::AlongWindow;
    plan.windowSteps.assign(pooling.rank(), 1);
    plan.windowSteps.back() =
        ShapedType::isStatic(lane.window) ? std::min(lane.window, 4 * perRegister) : 2 * perRegister;
    plan.outputSteps.assign(pooling.rank(), 1);
    plan.outputSteps[pooling.rank() - 2] = evenStep(neighbours, 2);
    return plan;
  }
  if (const int64_t planes = planesPerVector(pooling, std::min(4 * perRegister, widestGroup), core)) {
    plan.access = Access::Planes;
    plan.outputSteps = {planes};
    return plan;
  }

  plan.access = accessAlongRows(pooling, core);
  plan.flattensInput = plan.access == Access::Strided && pooling.onTensors() &&
                       provenanceOf(pooling.input).storage == Storage::OfArgument;
  plan.rowsFirst = plan.access != Access::Strided && foldsRowsFirst(pooling, plan, core);
  plan.segmentLoads = plan.access == Access::Deinterleaved && core.hasFastSegmentLoads;
  const bool overlaps = plan.windowSteps[pooling.rank() - 2] > neighbours.stride;
  RegisterBudget budget = plan.access == Access::Deinterleaved ? core.deinterleaved
                          : plan.access == Access::Strided     ? core.strided
                          : overlaps                           ? core.overlapping
                                                               : core.contiguous;
  if (overlaps && lane.window == 1 && inputBits >= 32)
    budget.vector = core.wideChannels;
  if (neighbours.largestSize == 1)
    budget.vector = 4;
  for (const auto &[name, member] :
       {std::pair("lmul", &RegisterBudget::vector), {"registers", &RegisterBudget::step}})
    if (settings.number(name) > 0)
      budget.*member = settings.number(name);

  int64_t most = std::min(budget.vector * perRegister, widestGroup);
  if (plan.access == Access::Deinterleaved)
    most = std::clamp<int64_t>(
        llvm::bit_floor<uint64_t>(8 * settings.core->vectorBits / inputBits / lane.stride), 1, most);
  const int64_t spare = plan.rowsFirst ? (lane.window - 1) / lane.stride : 0;
  const int64_t lanes = fastestLanes(lane, plan, most, perRegister, spare);
  // With no overlap, a probe makes it slower than sharing loads, where those can be shared.
  if (spare == 0 && needsNanProbe(pooling) && !llvm::isPowerOf2_64(lanes))
    plan.rowsFirst = false;

  const int64_t registers = llvm::PowerOf2Ceil(llvm::divideCeil(lanes + spare, perRegister));
  const int64_t positions = plan.access == Access::Contiguous ? positionsPerStep : positionsPerStep / 2;
  const int64_t vectors =
      std::min({budget.step / registers, vectorsPerStep, positions / llvm::product_of(plan.windowSteps)});
  plan.outputSteps.assign(pooling.rank() - 2, 1);
  plan.outputSteps.append({evenStep(neighbours, std::max<int64_t>(vectors, 1)), lanes});
  return plan;
}

} // namespace loupe::passes::pooling

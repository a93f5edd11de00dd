// The choices that fit a product's loops to a core. They change its speed, and at most the rounding of its
// sums.
#pragma once

#include "passes/nest/BlockEmitter.h"

namespace loupe::passes::products {

/// What a vector holds.
enum class Lanes {
  /// Neighbours in a row of the output.
  Columns,
  /// Neighbours in a column of it. That spares a large factor whose rows run along the sum from being packed.
  Rows,
  /// Terms of one sum.
  Sums,
};

/// What is left unset is decided by rule.
struct BlockChoice {
  std::optional<Lanes> lanes;
  /// A member that is 0 is as in the core's first block.
  BlockTuning block = {0, 0, 0, 0};
  /// For each factor: it is a weight that may be packed once, ahead of all runs.
  std::array<bool, 2> mayFold{};
};

/// A block of sums stays in registers through all the reduction loops.
struct BlockPlan : BlockShape {
  /// If set, vectors run along this reduction, their lanes are added up at the end, and there is no lane
  /// loop.
  std::optional<unsigned> sumLoop;
  /// The parallel loops, outermost first. Those before `packDepth` choose the panels.
  llvm::SmallVector<unsigned> order;
  size_t packDepth = 0;
  /// For each factor: what a column of blocks needs of it is first copied into a panel, as it will be read.
  std::array<bool, 2> packs{};
  /// For each factor: all of it is packed so, into a new constant.
  std::array<bool, 2> folds{};
  /// The factor that the rows share, if they share one.
  unsigned shared = 0;
  /// The innermost reductions are unrolled whole up to this many taps, so that the rows share their loads.
  int64_t unrolledTaps = 1;
  /// Otherwise, one pass takes this many trips of the innermost.
  int64_t unroll = 1;
};

/// `product` is simplified. Lanes that do not fit it are replaced by rule.
BlockPlan planBlocks(const LoopNest &product, const Core &core, const BlockChoice &choice);

/// Whether each output has a window of its own in both factors, so that little is reused.
bool isDepthwise(const LoopNest &product);

/// The lanes that may be fastest, with the rule's first.
llvm::SmallVector<Lanes> lanesWorthTrying(const LoopNest &product, const Core &core,
                                          const BlockChoice &choice);

} // namespace loupe::passes::products

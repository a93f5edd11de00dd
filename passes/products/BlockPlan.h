// The choices that fit a product's loops to a core. They change its speed, and at most the rounding of its
// sums.
#pragma once

#include "passes/products/Product.h"

namespace loupe::passes::products {

/// A block of sums stays in registers through all the reduction loops: `rows` times a few vectors.
struct BlockPlan {
  /// The loop whose trips a vector holds. Nothing where no loop suits.
  std::optional<unsigned> laneLoop;
  /// That loop is a reduction, so a vector's lanes are added up at the end.
  bool alongSums = false;
  /// Where the output's rows are short, a vector holds several: this loop's step.
  std::optional<unsigned> foldedLoop;
  int64_t lanes = 1;
  std::optional<unsigned> rowLoop;

  /// The trips of each loop that one block, or one pass of its reduction, takes.
  llvm::SmallVector<int64_t> steps;
  /// The parallel loops, outermost first. Those before `packDepth` choose the panels.
  llvm::SmallVector<unsigned> order;
  size_t packDepth = 0;
  /// For each factor: what a column of blocks needs of it is first copied into a panel, as it will be read.
  std::array<bool, 2> packs{};
  /// The factor that the rows share, if they share one.
  unsigned shared = 0;
  /// The trips of the innermost reduction that one pass takes.
  int64_t unroll = 1;
};

/// `product` is simplified.
BlockPlan planBlocks(const Product &product, const Core &core);

/// Whether a vector of a factor is one load, of which at most every other element is dropped.
bool isLoadable(const View &view, unsigned laneLoop);

} // namespace loupe::passes::products

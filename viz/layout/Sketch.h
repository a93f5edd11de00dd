// Everything of a graph but its places: nodes with labels and sizes, edges and regions.
#pragma once

#include "viz/layout/Fold.h"

namespace loupe::viz {

struct Sketch {
  Graph graph;
  /// For each region, the node of the op that owns it, or -1 for a branch of the region around it.
  std::vector<int> owners;
};

/// With `absent`, only the side that lacks such ops.
Sketch sketch(const Dataflow &flow, const std::vector<FoldedNode> &folded, std::optional<Change> absent = {});

} // namespace loupe::viz

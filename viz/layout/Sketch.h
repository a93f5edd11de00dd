// Builds a graph without positions: its edges, its regions, and its nodes with their labels and sizes.
#pragma once

#include "viz/layout/Fold.h"

namespace loupe::viz {

struct Sketch {
  Graph graph;
  /// For each region, the node of the op that owns it, or -1 for a branch of the region around it.
  std::vector<int> owners;
};

/// With `absent`, only one side is built: the one that has no ops with that change. `isInside` is for the
/// contents of one layer.
Sketch sketch(const Dataflow &flow, const std::vector<FoldedNode> &folded, std::optional<Change> absent,
              bool isInside);

} // namespace loupe::viz

// Decides which edges between nodes are drawn, and which become operand names in their targets' labels.
#pragma once

#include "viz/layout/Fold.h"

namespace loupe::viz {

inline constexpr size_t maxWordsPerNode = 4;

struct Wires {
  /// For each op, its node; -1 if the nodes are only a part of the graph, and it is in none.
  std::vector<int> nodeOf;
  /// The ends of these edges are nodes, not ops.
  std::vector<FlowEdge> drawn;
  /// For each node, the undrawn edges into it, between ops. One more than `maxWordsPerNode` means "and more".
  std::vector<std::vector<FlowEdge>> words;
};

Wires wire(const Dataflow &flow, const std::vector<FoldedNode> &folded, std::optional<Change> absent);

} // namespace loupe::viz

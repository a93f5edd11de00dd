#include "report/Dataflow.h"

#include <algorithm>
#include <tuple>

namespace loupe {

void mergeEdges(std::vector<FlowEdge> &edges) {
  const auto ends = [](const FlowEdge &edge) { return std::tuple(edge.to, edge.from, edge.kind); };
  // The edges come as two sorted runs, on which a quicksort does badly.
  std::ranges::stable_sort(edges, {}, ends);
  size_t count = 0;
  for (const FlowEdge &edge : edges) {
    if (count == 0 || ends(edges[count - 1]) != ends(edge))
      edges[count++] = edge;
    else if (edges[count - 1].change != edge.change)
      edges[count - 1].change = Change::Kept;
  }
  edges.resize(count);
}

} // namespace loupe

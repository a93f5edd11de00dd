#include "passes/cancel-transposes/MinimumCut.h"

#include <algorithm>

namespace loupe::passes::transposes {

int MinimumCut::addNode() {
  outgoing.emplace_back();
  return static_cast<int>(outgoing.size()) - 1;
}

void MinimumCut::addEdge(int from, int to, int64_t cost) {
  outgoing[from].push_back(static_cast<int>(edges.size()));
  edges.push_back({to, cost});
  outgoing[to].push_back(static_cast<int>(edges.size()));
  edges.push_back({from, 0});
}

// Edmonds and Karp: saturate shortest paths until the sink is out of reach.
std::vector<bool> MinimumCut::solve() {
  while (true) {
    std::vector<bool> reached(outgoing.size());
    std::vector<int> arrivedBy(outgoing.size());
    std::vector<int> queue = {source};
    reached[source] = true;
    for (size_t next = 0; next < queue.size() && !reached[sink]; ++next)
      for (const int index : outgoing[queue[next]])
        if (const Edge &edge = edges[index]; edge.spare > 0 && !reached[edge.to]) {
          reached[edge.to] = true;
          arrivedBy[edge.to] = index;
          queue.push_back(edge.to);
        }
    if (!reached[sink])
      return reached;

    int64_t flow = uncuttable;
    for (int node = sink; node != source; node = edges[arrivedBy[node] ^ 1].to)
      flow = std::min(flow, edges[arrivedBy[node]].spare);
    for (int node = sink; node != source; node = edges[arrivedBy[node] ^ 1].to) {
      edges[arrivedBy[node]].spare -= flow;
      edges[arrivedBy[node] ^ 1].spare += flow;
    }
  }
}

} // namespace loupe::passes::transposes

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

std::vector<int> MinimumCut::distancesFromSource() const {
  std::vector<int> distances(outgoing.size(), unreached);
  std::vector<int> queue = {source};
  distances[source] = 0;
  for (size_t next = 0; next < queue.size(); ++next)
    for (const int index : outgoing[queue[next]])
      if (const Edge &edge = edges[index]; edge.spare > 0 && distances[edge.to] == unreached) {
        distances[edge.to] = distances[queue[next]] + 1;
        queue.push_back(edge.to);
      }
  return distances;
}

int64_t MinimumCut::push(int node, int64_t most, const std::vector<int> &distances,
                         std::vector<size_t> &tried) {
  if (node == sink)
    return most;
  for (; tried[node] < outgoing[node].size(); ++tried[node]) {
    const int index = outgoing[node][tried[node]];
    if (edges[index].spare == 0 || distances[edges[index].to] != distances[node] + 1)
      continue;
    if (const int64_t flow = push(edges[index].to, std::min(most, edges[index].spare), distances, tried)) {
      edges[index].spare -= flow;
      edges[index ^ 1].spare += flow;
      return flow;
    }
  }
  return 0;
}

// Dinic: saturate all the shortest paths at once, until the sink is out of reach.
std::vector<bool> MinimumCut::solve() {
  std::vector<int> distances;
  while ((distances = distancesFromSource())[sink] != unreached)
    for (std::vector<size_t> tried(outgoing.size()); push(source, uncuttable, distances, tried) > 0;) {
    }
  std::vector<bool> reached(distances.size());
  std::transform(distances.begin(), distances.end(), reached.begin(),
                 [](int distance) { return distance != unreached; });
  return reached;
}

} // namespace loupe::passes::transposes

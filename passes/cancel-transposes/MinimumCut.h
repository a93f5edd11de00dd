// Finds a minimum s-t cut, with Dinic's algorithm.
#pragma once

#include <cstdint>
#include <vector>

namespace loupe::passes::transposes {

class MinimumCut {
public:
  static constexpr int source = 0;
  static constexpr int sink = 1;
  static constexpr int64_t uncuttable = int64_t{1} << 60;

  int addNode();
  /// Every path from source to sink must hold an edge that can be cut.
  void addEdge(int from, int to, int64_t cost);

  /// For each node, whether it is on the source's side. Ties go to the smallest source side.
  std::vector<bool> solve();

private:
  /// Edge `i ^ 1` is the reverse of edge `i`.
  struct Edge {
    int to = 0;
    int64_t spare = 0;
  };
  static constexpr int unreached = -1;

  std::vector<int> distancesFromSource() const;
  /// Sends flow along one shortest path, and says how much. `tried` counts each node's edges that lead
  /// nowhere.
  int64_t push(int node, int64_t most, const std::vector<int> &distances, std::vector<size_t> &tried);

  std::vector<Edge> edges;
  std::vector<std::vector<int>> outgoing{2};
};

} // namespace loupe::passes::transposes

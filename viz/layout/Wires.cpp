#include "viz/layout/Wires.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace loupe::viz {
namespace {

constexpr int maxDrawnUses = 8;
constexpr int maxDrawnUsesOfTranspose = 24;
/// dot adds a node for each row that an edge passes, and its time grows steeply with their number.
constexpr int maxRowsPassed = 900;

/// About the rows that dot will choose: each node below what feeds it, and right above its nearest user.
std::vector<int> estimateRows(size_t nodes, llvm::ArrayRef<FlowEdge> edges) {
  std::vector<int> rows(nodes);
  for (const FlowEdge &edge : edges)
    if (edge.from < edge.to)
      rows[edge.to] = std::max(rows[edge.to], rows[edge.from] + 1);
  std::vector<bool> sunk(nodes);
  for (const FlowEdge &edge : llvm::reverse(edges))
    if (edge.from < edge.to) {
      rows[edge.from] = sunk[edge.from] ? std::min(rows[edge.from], rows[edge.to] - 1) : rows[edge.to] - 1;
      sunk[edge.from] = true;
    }
  return rows;
}

} // namespace

Wires wire(const Dataflow &flow, const std::vector<FoldedNode> &folded, std::optional<Change> absent) {
  Wires wires{.nodeOf = std::vector<int>(flow.ops.size(), -1),
              .words = std::vector<std::vector<FlowEdge>>(folded.size())};
  for (const auto &[index, node] : llvm::enumerate(folded))
    for (int op : node.ops)
      wires.nodeOf[op] = static_cast<int>(index);
  const auto isShown = [&](const FlowEdge &edge) {
    return edge.change != absent && wires.nodeOf[edge.from] >= 0 && wires.nodeOf[edge.to] >= 0;
  };
  // Between layers, such an edge would look like data.
  const auto onlyGivesShape = [&](const FlowEdge &edge) {
    return flow.ops[edge.from].isEmptyTensor && !folded[wires.nodeOf[edge.from]].layers.empty();
  };
  // A transpose in the middle of a fused group hangs below it.
  const auto leadsBack = [&](const FlowEdge &edge) {
    return flow.ops[edge.from].removedTranspose && wires.nodeOf[edge.to] < wires.nodeOf[edge.from] &&
           !folded[wires.nodeOf[edge.to]].layers.empty() &&
           flow.ops[edge.from].layer == flow.ops[edge.to].layer;
  };
  std::vector<FlowEdge> &edges = wires.drawn;
  for (const FlowEdge &edge : flow.edges)
    if (isShown(edge) && wires.nodeOf[edge.from] != wires.nodeOf[edge.to] && !onlyGivesShape(edge) &&
        !leadsBack(edge))
      edges.push_back({wires.nodeOf[edge.from], wires.nodeOf[edge.to], edge.kind, edge.change});
  mergeEdges(edges);

  llvm::DenseSet<std::tuple<int, int, EdgeKind>> undrawn;
  const auto eraseUndrawn = [&] {
    llvm::erase_if(edges,
                   [&](const FlowEdge &edge) { return undrawn.contains({edge.from, edge.to, edge.kind}); });
  };
  const auto isRemovedTranspose = [&](int node) {
    return flow.ops[folded[node].ops.front()].removedTranspose;
  };

  // Uses are counted after folding, so that a value keeps its edge to a fold of its many users. Each side
  // counts for itself, and the edge to the first user holds the value in its place.
  for (Change other : {Change::Added, Change::Removed}) {
    std::vector<std::vector<int>> users(folded.size());
    for (const FlowEdge &edge : edges)
      if (edge.kind == EdgeKind::Data && edge.change != other)
        users[edge.from].push_back(edge.to);
    for (int node = 0; node < std::ssize(users); ++node)
      if (std::ssize(users[node]) > (isRemovedTranspose(node) ? maxDrawnUsesOfTranspose : maxDrawnUses))
        for (int user : llvm::drop_begin(users[node]))
          undrawn.insert({node, user, EdgeKind::Data});
  }
  eraseUndrawn();

  const std::vector<int> rows = estimateRows(folded.size(), edges);
  const auto rowsPassed = [&](const FlowEdge &edge) {
    return std::max(0, std::abs(rows[edge.to] - rows[edge.from]) - 1);
  };
  std::vector<FlowEdge> shortestFirst = edges;
  std::ranges::stable_sort(shortestFirst, {}, rowsPassed);
  int passed = 0;
  for (const FlowEdge &edge : shortestFirst)
    if (passed += rowsPassed(edge); passed > maxRowsPassed && edge.kind != EdgeKind::LoopCarried)
      undrawn.insert({edge.from, edge.to, edge.kind});
  eraseUndrawn();

  for (const FlowEdge &edge : flow.edges) {
    if (!isShown(edge))
      continue;
    std::vector<FlowEdge> &words = wires.words[wires.nodeOf[edge.to]];
    if (words.size() <= maxWordsPerNode &&
        undrawn.contains({wires.nodeOf[edge.from], wires.nodeOf[edge.to], edge.kind}) &&
        !llvm::is_contained(llvm::map_range(words, [](const FlowEdge &word) { return word.from; }),
                            edge.from))
      words.push_back(edge);
  }
  return wires;
}

} // namespace loupe::viz

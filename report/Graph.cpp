#include "report/Graph.h"

namespace loupe {
namespace {

void move(auto &place, Point shift) {
  place.x += shift.x;
  place.y += shift.y;
}

void move(Edge &edge, Point shift) {
  for (Point &point : edge.path)
    move(point, shift);
  move(edge.tip, shift);
}

} // namespace

Graph overlaid(Graph graph) {
  if (!graph.apart)
    return graph;
  const Point shift{graph.width, 0};
  for (Node &node : graph.nodes)
    if (node.beforeLabel.empty())
      move(node.box, shift);
  for (Edge &edge : graph.edges)
    if (edge.change == Change::Added)
      move(edge, shift);
  for (Region &region : graph.regions)
    if (region.change == Change::Added)
      move(region.box, shift);
  graph.width *= 2;
  graph.apart = false;
  return graph;
}

void addTo(Graph &graph, Graph other, Point shift) {
  const auto nodes = static_cast<int>(graph.nodes.size());
  const auto regions = static_cast<int>(graph.regions.size());
  for (Node &node : other.nodes) {
    move(node.box, shift);
    node.region += node.region < 0 ? 0 : regions;
    graph.nodes.push_back(std::move(node));
  }
  for (Edge &edge : other.edges) {
    move(edge, shift);
    edge.from += nodes;
    edge.to += nodes;
    graph.edges.push_back(std::move(edge));
  }
  for (Region &region : other.regions) {
    move(region.box, shift);
    region.parent += region.parent < 0 ? 0 : regions;
    graph.regions.push_back(std::move(region));
  }
}

} // namespace loupe

// The only file that knows Graphviz. It is given boxes of fixed sizes, and none of the user's text.
#include "viz/layout/Layout.h"

#include "viz/layout/Sketch.h"

#include <gvc.h>
#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <map>

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;

namespace loupe::viz {
namespace {

constexpr double pointsPerInch = 72;
/// Room for a node's marker and a fold's second outline.
constexpr double graphMargin = 10;

GVC_t *graphvizContext() {
  static const lt_symlist_t plugins[] = {
      {"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}, {nullptr, nullptr}};
  static GVC_t *context = gvContextPlugins(plugins, /*demand_loading=*/0);
  return context;
}

void setAttribute(void *object, std::string name, std::string value) {
  std::string byDefault;
  agsafeset(object, name.data(), value.data(), byDefault.data());
}

std::string inInches(double points) { return std::to_string(points / pointsPerInch); }

class DotLayout {
public:
  explicit DotLayout(Sketch sketch) : graph(std::move(sketch.graph)), owners(std::move(sketch.owners)) {
    graphvizContext();
    root = agopen(std::string("dataflow").data(), Agdirected, nullptr);
    setAttribute(root, "nodesep", inInches(18));
    setAttribute(root, "ranksep", inInches(24));
    addRegions();
    addNodes();
    addEdges();
    hangRegionsFromOwners();
    hangLoneNodes();
  }
  DotLayout(const DotLayout &) = delete;
  DotLayout &operator=(const DotLayout &) = delete;
  ~DotLayout() {
    gvFreeLayout(graphvizContext(), root);
    agclose(root);
  }

  llvm::Expected<Graph> run() && {
    if (gvLayout(graphvizContext(), root, "dot") != 0)
      return llvm::createStringError("Graphviz could not lay the graph out");
    bounds = GD_bb(root);
    for (auto [region, cluster] : llvm::zip(graph.regions, clusters)) {
      const boxf box = GD_bb(cluster);
      const Point corner = toPoint({box.LL.x, box.UR.y});
      region.box = {corner.x, corner.y, std::round(box.UR.x - box.LL.x), std::round(box.UR.y - box.LL.y)};
    }
    for (auto [node, placed] : llvm::zip(graph.nodes, nodes)) {
      const Point corner =
          toPoint({ND_coord(placed).x - node.box.width / 2, ND_coord(placed).y + node.box.height / 2});
      node.box.x = corner.x;
      node.box.y = corner.y;
    }
    for (auto [edge, placed] : llvm::zip(graph.edges, edges)) {
      if (!placed)
        continue;
      if (!ED_spl(placed) || ED_spl(placed)->size == 0)
        return llvm::createStringError("Graphviz could not route an edge");
      const bezier &curve = ED_spl(placed)->list[0];
      for (const pointf &point : llvm::ArrayRef(curve.list, curve.size))
        edge.path.push_back(toPoint(point));
      if (runsUpwards(edge))
        std::ranges::reverse(edge.path);
      edge.tip = curve.sflag ? toPoint(curve.sp) : curve.eflag ? toPoint(curve.ep) : edge.path.back();
    }
    for (const auto &[index, hops] : bypasses)
      follow(graph.edges[index], hops);
    graph.width = std::ceil(bounds.UR.x - bounds.LL.x + 2 * graphMargin);
    graph.height = std::ceil(bounds.UR.y - bounds.LL.y + 2 * graphMargin);
    return std::move(graph);
  }

private:
  Graph graph;
  std::vector<int> owners;
  Agraph_t *root = nullptr;
  std::vector<Agraph_t *> clusters;
  std::vector<Agnode_t *> nodes;
  /// Null for a bypass.
  std::vector<Agedge_t *> edges;
  /// Each added edge that skips removed transposes, and the edges that went through them.
  std::map<size_t, std::vector<const Edge *>> bypasses;
  boxf bounds{};

  Agraph_t *clusterOf(int region) const { return region < 0 ? root : clusters[region]; }

  /// To a quarter of a point, which keeps reports short.
  Point toPoint(pointf point) const {
    const auto rounded = [](double length) { return std::round(4 * (length + graphMargin)) / 4; };
    return {rounded(point.x - bounds.LL.x), rounded(bounds.UR.y - point.y)};
  }

  /// Such an edge is given to dot turned round, so that it does not turn another to break the cycle.
  static bool runsUpwards(const Edge &edge) { return edge.kind != EdgeKind::Data && edge.from > edge.to; }

  void addRegions() {
    // Graphviz orders clusters by the address of their names, so the names are handed out in that order.
    // Otherwise the layout would differ from run to run.
    std::vector<char *> names(graph.regions.size());
    for (auto [index, name] : llvm::enumerate(names))
      name = agstrdup(root, ("cluster" + std::to_string(index)).data());
    std::ranges::sort(names);
    for (auto [region, name] : llvm::zip(graph.regions, names)) {
      Agraph_t *cluster = clusters.emplace_back(agsubg(clusterOf(region.parent), name, /*cflag=*/1));
      setAttribute(cluster, "label", region.label);
      setAttribute(cluster, "fontname", "Courier");
      setAttribute(cluster, "fontsize", "10");
      setAttribute(cluster, "margin", "10");
    }
  }

  void addNodes() {
    for (const Node &node : graph.nodes) {
      std::string name = std::to_string(nodes.size());
      Agnode_t *added = nodes.emplace_back(agnode(clusterOf(node.region), name.data(), /*createflag=*/1));
      setAttribute(added, "shape", "box");
      setAttribute(added, "fixedsize", "true");
      setAttribute(added, "label", "");
      setAttribute(added, "width", inInches(node.box.width));
      setAttribute(added, "height", inInches(node.box.height));
    }
  }

  Agedge_t *connect(int from, int to) {
    return agedge(root, nodes[from], nodes[to], nullptr, /*createflag=*/1);
  }

  /// A bypass takes the way of the edges that it replaces, so that both views have one shape.
  void findBypasses() {
    std::vector<const Edge *> intoTranspose(nodes.size());
    std::map<std::pair<int, int>, std::vector<const Edge *>> detours;
    for (const Edge &edge : graph.edges)
      if (const Node &target = graph.nodes[edge.to];
          target.removedTranspose && target.opCount == 1 && edge.from < edge.to)
        intoTranspose[edge.to] = &edge;
    for (const Edge &edge : graph.edges) {
      std::vector<const Edge *> hops{&edge};
      while (const Edge *earlier = intoTranspose[hops.front()->from]) {
        hops.insert(hops.begin(), earlier);
        detours.try_emplace({earlier->from, edge.to}, hops);
      }
    }
    for (const auto &[index, edge] : llvm::enumerate(graph.edges))
      if (const auto detour = detours.find({edge.from, edge.to});
          detour != detours.end() && edge.change == Change::Added && edge.kind == EdgeKind::Data)
        bypasses.emplace(index, detour->second);
  }

  static void follow(Edge &bypass, llvm::ArrayRef<const Edge *> hops) {
    for (const Edge *hop : hops) {
      if (!bypass.path.empty()) {
        const Point from = bypass.path.back();
        const Point to = hop->path.front();
        const double middle = (from.y + to.y) / 2;
        bypass.path.insert(bypass.path.end(), {{from.x, middle}, {to.x, middle}});
      }
      llvm::append_range(bypass.path, hop->path);
    }
    bypass.tip = hops.back()->tip;
  }

  void addEdges() {
    findBypasses();
    std::vector<int> uses(nodes.size());
    for (const auto &[index, edge] : llvm::enumerate(graph.edges))
      uses[edge.from] += edge.kind == EdgeKind::Data && !bypasses.contains(index);
    for (const auto &[index, edge] : llvm::enumerate(graph.edges)) {
      if (bypasses.contains(index)) {
        edges.push_back(nullptr);
        continue;
      }
      const bool turned = runsUpwards(edge);
      Agedge_t *added =
          edges.emplace_back(turned ? connect(edge.to, edge.from) : connect(edge.from, edge.to));
      setAttribute(added, "dir", turned ? "back" : "forward");
      setAttribute(added, "arrowsize", "0.65");
      // An op with one user sits right above it, which makes chains straight and fans narrow.
      setAttribute(added, "weight", !turned && uses[edge.from] == 1 ? "4" : "1");
    }
  }

  /// A node with no edge, such as a bare return, goes below the one before it in the text.
  void hangLoneNodes() {
    for (int node = 1; node < std::ssize(nodes); ++node)
      if (!agfstedge(root, nodes[node]))
        connect(node - 1, node);
  }

  /// Keeps each op that owns regions above all that they hold, with edges that are not drawn.
  void hangRegionsFromOwners() {
    std::vector<int> ownerAbove;
    for (const auto &[index, node] : llvm::enumerate(graph.nodes)) {
      int region = node.region;
      while (region >= 0 && (owners[region] < 0 || owners[region] == static_cast<int>(index)))
        region = graph.regions[region].parent;
      ownerAbove.push_back(region < 0 ? -1 : owners[region]);
    }
    const auto isBelow = [&](int node, int owner) {
      while (node > owner)
        node = ownerAbove[node];
      return node == owner;
    };
    std::vector<bool> hangs(nodes.size());
    for (const Edge &edge : graph.edges)
      if (edge.from < edge.to && isBelow(edge.from, ownerAbove[edge.to]))
        hangs[edge.to] = true;
    for (const auto &[node, owner] : llvm::enumerate(ownerAbove))
      if (owner >= 0 && !hangs[node])
        connect(owner, static_cast<int>(node));
  }
};

bool isOn(const Dataflow &flow, const FoldedNode &node, Change absent) {
  return llvm::any_of(node.ops, [&](int op) { return flow.ops[op].change != absent; });
}

/// In one layout, each side would leave the other's half of its pane blank, and gain nothing by it.
bool sharesLittle(const Dataflow &flow, llvm::ArrayRef<FoldedNode> folded) {
  std::array<int, 2> own{};
  int shared = 0;
  for (const FoldedNode &node : folded) {
    const bool before = isOn(flow, node, Change::Added);
    if (before && isOn(flow, node, Change::Removed))
      shared += node.region < 0 ? 1 : static_cast<int>(folded.size());
    else
      ++own[before];
  }
  return std::min(own[0], own[1]) > 0 && 4 * shared <= own[0] + own[1];
}

llvm::Expected<Graph> layOutApart(const Dataflow &flow, llvm::ArrayRef<FoldedNode> folded, bool isInside) {
  std::vector<Graph> sides;
  Graph both{.apart = true};
  for (const auto &[absent, own] :
       {std::pair(Change::Added, Change::Removed), {Change::Removed, Change::Added}}) {
    std::vector<FoldedNode> nodes;
    llvm::copy_if(folded, std::back_inserter(nodes),
                  [&](const FoldedNode &node) { return isOn(flow, node, absent); });
    if (llvm::Error error =
            DotLayout(sketch(flow, nodes, absent, isInside)).run().moveInto(sides.emplace_back()))
      return error;
    for (Edge &edge : sides.back().edges)
      edge.change = own;
    both.width = std::max(both.width, sides.back().width);
    both.height = std::max(both.height, sides.back().height);
  }
  // A view opens on the removed transposes, so the shorter side goes level with them.
  double level = 0;
  const auto transposes = llvm::make_filter_range(sides[0].nodes, std::mem_fn(&Node::removedTranspose));
  for (const Node &node : transposes)
    level += node.box.y / static_cast<double>(llvm::range_size(transposes));
  for (Graph &side : sides) {
    const Point shift{std::round((both.width - side.width) / 2),
                      std::round(std::clamp(level - side.height / 2, 0.0, both.height - side.height))};
    addTo(both, std::move(side), shift);
  }
  return both;
}

llvm::Expected<Graph> layOutNodes(const Dataflow &flow, const std::vector<FoldedNode> &folded,
                                  bool isInside = false) {
  return sharesLittle(flow, folded) ? layOutApart(flow, folded, isInside)
                                    : DotLayout(sketch(flow, folded, std::nullopt, isInside)).run();
}

/// A layer that has no layout of its own just stays closed.
void addInsides(Graph &graph, const Dataflow &flow) {
  std::vector<std::string> layers;
  for (const Node &node : graph.nodes)
    if (node.titled && !node.group.empty())
      layers.push_back(node.group);
  std::map<std::string, std::vector<FoldedNode>> contents;
  for (FoldedNode &node : fold(flow, layers))
    contents[node.openedFrom].push_back(std::move(node));
  for (Node &node : graph.nodes)
    if (node.titled && !node.group.empty() && contents.contains(node.group))
      if (std::optional<Graph> inside =
              llvm::expectedToOptional(layOutNodes(flow, contents[node.group], /*isInside=*/true))) {
        node.inside = static_cast<int>(graph.insides.size());
        graph.insides.push_back(std::move(*inside));
      }
}

} // namespace

llvm::Expected<Graph> layOut(const Dataflow &flow, llvm::ArrayRef<std::string> openGroups, bool withInsides) {
  if (flow.ops.empty())
    return llvm::createStringError("the function has no ops to draw");
  llvm::Expected<Graph> graph = layOutNodes(flow, fold(flow, openGroups));
  if (graph && withInsides && flow.isModel)
    addInsides(*graph, flow);
  return graph;
}

void warmUpLayout() {
  const Node node{.box = {.width = 10, .height = 10}};
  llvm::consumeError(
      DotLayout({.graph = {.nodes = {node, node}, .edges = {{.from = 0, .to = 1}}}}).run().takeError());
}

} // namespace loupe::viz

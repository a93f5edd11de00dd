#include "viz/layout/Layout.h"

#include "support/text/Shorten.h"

#include <gmock/gmock.h>
#include <llvm/ADT/STLExtras.h>

#include <random>

namespace loupe::viz {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::SizeIs;

/// Op N is named `%N`, and stands on line N + 1.
struct FlowBuilder {
  Dataflow flow;

  int add(std::string_view name, Change change, const std::vector<int> &inputs = {}, int region = -1) {
    const int index = static_cast<int>(flow.ops.size());
    flow.ops.push_back({change, name == "vector.transpose" && change == Change::Removed, false, name,
                        std::hash<std::string_view>()(name), region});
    const auto onSide = [&](int input, Change absent) {
      return change != absent && flow.ops[input].change != absent;
    };
    for (int input : inputs)
      if (const bool before = onSide(input, Change::Added), after = onSide(input, Change::Removed);
          before || after)
        flow.edges.push_back({input, index, EdgeKind::Data, changeOfPresence(before, after)});
    return index;
  }

  int addChain(int from, int length, Change change) {
    for (int link = 0; link < length; ++link)
      from = add(link % 2 ? "arith.addf" : "arith.mulf", change, {from});
    return from;
  }

  int addRegionTo(int owner, bool elementBody = false) {
    flow.regions.push_back({flow.ops[owner].change, "loop", flow.ops[owner].region, elementBody});
    return flow.ops[owner].ownRegion = static_cast<int>(flow.regions.size()) - 1;
  }

  Graph layOut(const std::vector<std::string> &openGroups = {}) {
    mergeEdges(flow.edges);
    flow.describe = [this](int op) {
      const Change change = flow.ops[op].change;
      const OpView view{.value = "%" + std::to_string(op),
                        .op = std::string(flow.ops[op].name),
                        .type = "f32",
                        .range = {.line = op + 1, .endLine = op + 1}};
      return FlowOpText{{change, change == Change::Added ? std::nullopt : std::optional(view),
                         change == Change::Removed ? std::nullopt : std::optional(view)}};
    };
    return llvm::cantFail(viz::layOut(flow, openGroups));
  }
};

std::vector<std::string> headings(const Graph &graph) {
  std::vector<std::string> lines;
  lines.reserve(graph.nodes.size());
  for (const Node &node : graph.nodes)
    lines.push_back((node.afterLabel.empty() ? node.beforeLabel : node.afterLabel).front());
  return lines;
}

bool holds(Box outer, Box inner) {
  return outer.x <= inner.x && outer.y <= inner.y && inner.x + inner.width <= outer.x + outer.width &&
         inner.y + inner.height <= outer.y + outer.height;
}

bool overlap(Box a, Box b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

bool touches(Box box, Point point) {
  return holds({box.x - 2, box.y - 2, box.width + 4, box.height + 4}, {point.x, point.y, 0, 0});
}

/// What every front end relies on.
void expectSound(const Graph &graph, const Dataflow &flow) {
  int64_t ops = 0;
  int64_t marked = 0;
  for (const Node &node : graph.nodes) {
    ops += node.opCount;
    marked += node.removedTranspose ? node.opCount : 0;
    EXPECT_EQ(node.beforeLabel.empty(), node.change == Change::Added);
    EXPECT_EQ(node.afterLabel.empty(), node.change == Change::Removed);
    EXPECT_TRUE(holds({0, 0, graph.width, graph.height}, node.box));
    for (int region = node.region; region >= 0; region = graph.regions[region].parent)
      EXPECT_TRUE(holds(graph.regions[region].box, node.box));
    EXPECT_EQ(llvm::count_if(graph.nodes, [&](const Node &other) { return overlap(node.box, other.box); }),
              1);
    for (const std::string &line : llvm::concat<const std::string>(node.beforeLabel, node.afterLabel))
      EXPECT_LT(columnsOf(line) * labelFont.advance, node.box.width) << line;
  }
  EXPECT_EQ(ops, std::ssize(flow.ops));
  EXPECT_EQ(marked, std::ranges::count(flow.ops, true, &FlowOp::removedTranspose));
  for (const Edge &edge : graph.edges) {
    EXPECT_EQ(edge.path.size() % 3, 1U);
    EXPECT_TRUE(touches(graph.nodes[edge.from].box, edge.path.front()));
    EXPECT_TRUE(touches(graph.nodes[edge.to].box, edge.tip));
  }
}

TEST(Layout, FoldsUnchangedStretchesButNotTheNeighboursOfAChange) {
  FlowBuilder builder;
  const int source = builder.addChain(builder.add("tensor.empty", Change::Kept), 20, Change::Kept);
  builder.addChain(builder.add("vector.transpose", Change::Removed, {source}), 10, Change::Kept);
  const Graph graph = builder.layOut();
  expectSound(graph, builder.flow);
  EXPECT_THAT(headings(graph), ElementsAre("20 unchanged ops", "arith.addf", "vector.transpose", "arith.mulf",
                                           "9 unchanged ops"));
  EXPECT_THAT(graph.nodes[0].afterLabel, Contains("lines 1–20"));

  const Graph opened = builder.layOut({graph.nodes[0].group});
  expectSound(opened, builder.flow);
  ASSERT_THAT(opened.nodes, SizeIs(24));
  EXPECT_EQ(opened.nodes[19].openedFrom, graph.nodes[0].group);
  EXPECT_EQ(opened.nodes.back().group, graph.nodes.back().group);
}

TEST(Layout, FoldsUnrolledCopiesAndKeepsTheEdgeThatFeedsThem) {
  FlowBuilder builder;
  const int source = builder.add("vector.load", Change::Added);
  int result = builder.add("vector.broadcast", Change::Added);
  for (int lane = 0; lane < 16; ++lane) {
    const int element = builder.add("vector.extract", Change::Added, {source});
    result = builder.add("vector.insert", Change::Added, {element, result});
  }
  const Graph graph = builder.layOut();
  expectSound(graph, builder.flow);
  EXPECT_THAT(headings(graph),
              ElementsAre("vector.load", "vector.broadcast", "16 × vector.extract", "16 × vector.insert"));
  EXPECT_THAT(graph.edges, SizeIs(3));
}

TEST(Layout, PutsAMuchUsedValueInItsUsersLabels) {
  FlowBuilder builder;
  const int scale = builder.add("math.exp", Change::Added);
  for (int user = 0; user < 10; ++user)
    builder.add("arith.mulf", Change::Added, {scale});
  const Graph graph = builder.layOut();
  EXPECT_THAT(graph.edges, SizeIs(1));
  EXPECT_THAT(graph.nodes.back().afterLabel, Contains("%0"));
  EXPECT_EQ(graph.nodes.back().ops.front().after->inlineOperands, "%0");
}

TEST(Layout, FoldsAnElementBodyUnlessItHoldsARemovedTranspose) {
  FlowBuilder builder;
  for (const char *inner : {"arith.addf", "vector.transpose"})
    builder.add(inner, Change::Removed, {},
                builder.addRegionTo(builder.add("linalg.generic", Change::Removed), /*elementBody=*/true));
  const Graph graph = builder.layOut();
  expectSound(graph, builder.flow);
  EXPECT_THAT(headings(graph), ElementsAre("linalg.generic", "linalg.generic", "vector.transpose"));
  EXPECT_THAT(graph.nodes[0].beforeLabel, Contains("1 op: addf"));
}

TEST(Layout, DrawsALoopFromItsOwnerDown) {
  FlowBuilder builder;
  const int loop = builder.add("scf.for", Change::Kept);
  const int body = builder.addRegionTo(loop);
  const int yield =
      builder.add("scf.yield", Change::Kept, {builder.add("memref.load", Change::Added, {}, body)}, body);
  builder.flow.edges.push_back({yield, loop, EdgeKind::LoopCarried});
  const Graph graph = builder.layOut();
  expectSound(graph, builder.flow);
  EXPECT_EQ(graph.nodes[0].region, 0);
  EXPECT_LT(graph.nodes[0].box.y, graph.nodes[1].box.y);
  EXPECT_LT(graph.nodes[1].box.y, graph.nodes[2].box.y);
}

TEST(Layout, KeepsAHugeFunctionSmallAndItsRemovedTransposesMarked) {
  for (int transposes : {3, 500}) {
    FlowBuilder builder;
    int last = builder.add("tensor.empty", Change::Kept);
    for (int site = 0; site < transposes; ++site)
      last = builder.add("vector.transpose", Change::Removed,
                         {builder.addChain(last, 20'000 / transposes, Change::Changed)});
    const Graph graph = builder.layOut();
    expectSound(graph, builder.flow);
    EXPECT_LE(graph.nodes.size(), 300U);
    EXPECT_LT(graph.nodes[1].ops.size(), 1000U);
    EXPECT_LE(builder.layOut({graph.nodes[1].group}).nodes.size(), graph.nodes.size() + 120);
  }
}

TEST(Layout, IsSoundOnRandomNests) {
  constexpr const char *names[] = {"arith.addf", "arith.mulf", "vector.transpose", "scf.for",
                                   "日本.\"op\"\n"};
  std::mt19937 random(3);
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    FlowBuilder builder;
    std::vector<int> owners;
    int region = -1;
    for (int op = 0, count = 1 + random() % 60; op < count; ++op) {
      if (region >= 0 && random() % 4 == 0) {
        if (builder.flow.ops.back().region == region)
          builder.flow.edges.push_back({op - 1, owners[region], EdgeKind::LoopCarried, Change::Kept});
        region = builder.flow.regions[region].parent;
      }
      std::vector<int> inputs;
      for (int operand = op == 0 ? 0 : random() % 3; operand > 0; --operand)
        inputs.push_back(op - 1 - random() % std::min(op, 8));
      const std::string_view name = names[random() % std::size(names)];
      builder.add(name, static_cast<Change>(random() % 4), inputs, region);
      if (name == "scf.for") {
        region = builder.addRegionTo(op);
        owners.push_back(op);
      }
    }
    expectSound(builder.layOut(), builder.flow);
  }
}

} // namespace
} // namespace loupe::viz

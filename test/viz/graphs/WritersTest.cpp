#include "viz/writers/Writers.h"

#include <gmock/gmock.h>

namespace loupe::viz {
namespace {

using testing::HasSubstr;

TEST(Writers, SayWhyAGraphIsMissingAndKeepTheHeadline) {
  Report report{.cpu = "sifive-x280"};
  report.functions.push_back({.name = "f\xFF",
                              .before = {{.cost = Cost{.cycles = 900}}},
                              .after = {{.cost = Cost{.cycles = 300}}},
                              .comparisons = {{.graphError = "the layout crashed"}}});
  for (const std::string &picture : {writeSvg(report), writeDot(report)}) {
    EXPECT_THAT(picture, HasSubstr("\\FF: before → after"));
    EXPECT_THAT(picture, HasSubstr("3.0× fewer cycles on sifive-x280"));
    EXPECT_THAT(picture, HasSubstr("No graph: the layout crashed"));
    EXPECT_THAT(picture, HasSubstr("Cycles are estimates"));
  }
}

TEST(Drawing, OutlinesARemovedTransposeOnlyBesideANeighbourThatIsLeft) {
  const Node transpose{
      .change = Change::Removed, .removedTranspose = true, .beforeLabel = {"transpose removed"}};
  const Graph graph{
      .nodes = {{.beforeLabel = {"kept"}, .afterLabel = {"kept"}}, transpose, transpose},
      .edges = {{0, 1, EdgeKind::Data, Change::Removed}, {1, 2, EdgeKind::Data, Change::Removed}}};
  EXPECT_TRUE(isGhostOn(GraphSide::After, graph.nodes[1], graph));
  EXPECT_FALSE(isGhostOn(GraphSide::Overlay, graph.nodes[1], graph));
  EXPECT_TRUE(drawNode(GraphSide::After, graph.nodes[2], graph).empty());
  EXPECT_FALSE(drawNode(GraphSide::Before, graph.nodes[2], graph).empty());
  EXPECT_THAT(legendOf(graph), testing::ElementsAre(testing::Key("removed transpose"), testing::Key("kept")));
}

} // namespace
} // namespace loupe::viz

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

} // namespace
} // namespace loupe::viz

// The reports that are hard to come by from the command line: unfinished, mixed and huge ones.
#include "viz/page/Html.h"
#include "viz/page/Markdown.h"

#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

namespace loupe::viz {
namespace {

using namespace view;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

FunctionReport changed(const std::string &name, int64_t cyclesBefore, int64_t cyclesAfter, Verdict verdict) {
  FunctionReport function{
      .name = name, .id = {0, {name}}, .comparisons = {{}}, .check = {verdict, "the detail"}};
  function.before = {{Cost{cyclesBefore}}, {{"arith.muli", 1}}};
  function.after = {{Cost{cyclesAfter}}, {{"arith.shli", 2}}};
  return function;
}

Report reportOn(std::vector<FunctionReport> functions) {
  return {.file = "a.mlir", .cpu = "core", .functions = std::move(functions)};
}

TEST(Summary, SaysALossAsPlainlyAsAWin) {
  const Summary win = summarize(reportOn({changed("f", 300, 100, Verdict::Same)}));
  const Summary loss = summarize(reportOn({changed("f", 100, 300, Verdict::Same)}));
  EXPECT_EQ(win.sentence, "@f takes 3.0× fewer cycles. Its results are the same.");
  EXPECT_EQ(loss.sentence, "@f takes 3.0× more cycles. Its results are the same.");
  EXPECT_EQ(win.figures[1].tone, Tone::Good);
  EXPECT_EQ(loss.figures[1].tone, Tone::Bad);
}

TEST(Summary, OneUncheckedFunctionSpoilsThePass) {
  const Summary summary =
      summarize(reportOn({changed("f", 2, 1, Verdict::Same), changed("g", 1, 2, Verdict::Unchecked)}));
  EXPECT_EQ(summary.sentence,
            "2 functions changed: 1 faster, 1 slower. @g is slower. The results of 1 were not checked; "
            "the others' are the same.");
  EXPECT_EQ(summary.figures[0].value, "Partly checked");
  EXPECT_EQ(summary.figures[0].tone, Tone::Unknown);
  EXPECT_EQ(summary.figures[1].tone, Tone::Bad);
}

TEST(Summary, ADifferenceComesFirst) {
  const Summary summary =
      summarize(reportOn({changed("f", 2, 1, Verdict::Same), changed("g", 2, 1, Verdict::Different)}));
  EXPECT_THAT(summary.sentence, testing::StartsWith("@g gives DIFFERENT results."));
  EXPECT_EQ(summary.figures[0].tone, Tone::Bad);
  EXPECT_EQ(summary.figures[1].tone, Tone::Neutral);
}

TEST(Summary, TellsAStageToComeFromOneThatFailed) {
  Report report = reportOn({changed("f", 2, 1, Verdict::Unchecked)});
  report.functions[0].after = {{.costError = "no lowering"}};
  EXPECT_EQ(summarize(report).figures[0].value, "Not checked");
  EXPECT_EQ(summarize(report).figures[1].note, "no lowering");
  report.pending = {Stage::Cost, Stage::Check};
  EXPECT_EQ(summarize(report).figures[0].tone, Tone::Busy);
  EXPECT_EQ(summarize(report).figures[1].tone, Tone::Busy);
}

TEST(Stops, TellFunctionsOfOneNameApart) {
  Report report = reportOn({changed("f", 10, 5, Verdict::Same), changed("f", 10, 30, Verdict::Same)});
  report.functions[0].line = 1;
  report.functions[1].line = 20;
  report.functions[1].id.part = 1;
  report.steps = {
      {"shift",
       "Shift",
       {{"f", 2, "arith.muli", {"One"}, {0, {"f"}}}, {"f", 21, "arith.muli", {"Two"}, {1, {"f"}}}}}};
  const std::vector<WalkthroughStep> stops = walkthroughOf(report);
  ASSERT_EQ(stops.size(), 2U);
  EXPECT_EQ(stops[1].matched, "arith.muli at line 21 in @f.");
  EXPECT_EQ(stops[0].cost, "10 → 5 cycles on core: 2.0× fewer cycles.");
  EXPECT_EQ(stops[1].cost, "10 → 30 cycles on core: 3.0× more cycles.");
}

TEST(Stops, GiveEachSiteItsOwnSentences) {
  Report report = reportOn({changed("f", 10, 5, Verdict::Same)});
  report.steps = {{"shift",
                   "Shift",
                   {{"f", 2, "arith.muli", {"A shift.", "By 1."}, {0, {"f"}}},
                    {"f", 3, "arith.muli", {"A shift.", "By 2."}, {0, {"f"}}}}}};
  const WalkthroughStep stop = walkthroughOf(report).front();
  EXPECT_EQ(stop.matched, "arith.muli at lines 2 and 3 in @f.");
  EXPECT_THAT(stop.sites,
              ElementsAre(testing::FieldsAre(2, "arith.muli", "A shift. By 1.", testing::_, testing::_),
                          testing::FieldsAre(3, "arith.muli", "A shift. By 2.", testing::_, testing::_)));
}

TEST(Tables, AnAssumptionOfOneSideNamesIt) {
  FunctionReport function = changed("f", 2, 1, Verdict::Same);
  function.before.cost->assumptions = {{Assumption::AssumedValue, "1"}};
  function.after.cost->assumptions = {{Assumption::AssumedValue, "1"}, {Assumption::PinnedValue, "2", 1}};
  EXPECT_THAT(viewOf({}, function).assumptions,
              ElementsAre("Argument 0 is assumed to be 1.", "Argument 1 is pinned to 2. (after)"));
}

TEST(View, AnyMetricAndBaselineReachTheWriters) {
  Report report = reportOn({changed("f", 20, 10, Verdict::Same), changed("g", 2, 1, Verdict::Same)});
  FunctionReport &function = report.functions[0];
  function.before.metrics = {{"shuffles", 7'001}};
  function.after.metrics = {{"shuffles", 3'002}};
  function.baselines = {{"rival", "The rival is made up.", SideReport{{Cost{5}}}}};
  function.comparisons.insert(function.comparisons.begin(), {.base = "rival"});
  for (const std::string &text : {writeMarkdown(report), pageData(report)})
    for (const char *part : {"Shuffles", "7,001", "3,002", "Against rival", "The rival is made up."})
      EXPECT_THAT(text, HasSubstr(part));
  const FunctionView shown = viewOf(report, function);
  EXPECT_THAT(shown.headline.text, testing::StartsWith("2.0× fewer cycles than as written on "));
  EXPECT_THAT(shown.subtitle, testing::EndsWith(" · 2.0× more cycles than rival"));
}

TEST(View, ABarThatIsTooShortToReadIsRepeatedEnlarged) {
  const Report report = reportOn({changed("f", 47'000, 1'000, Verdict::Same)});
  const std::vector<ChartBar> bars = viewOf(report, report.functions[0]).chart;
  ASSERT_EQ(bars.size(), 3U);
  EXPECT_DOUBLE_EQ(bars[1].length, 1.0 / 47);
  EXPECT_EQ(bars[2].label, "enlarged 40×");
  EXPECT_DOUBLE_EQ(bars[2].length, 40.0 / 47);
}

TEST(Asserts, AreOnInTheTests) {
  EXPECT_DEATH(applyEdits("text", {{2, 3, ""}, {0, 1, ""}}), "edits are sorted");
}

TEST(Markdown, CutsALongDiffAndSaysSo) {
  Report report = reportOn({changed("f", 2, 1, Verdict::Same)});
  report.functions[0].comparisons[0].diff.assign(2'000, {DiffKind::Added, 0, 1, std::string(70, 'x')});
  const std::string text = writeMarkdown(report);
  EXPECT_LE(text.size(), markdownCharacters);
  EXPECT_GT(text.size(), markdownCharacters * 9 / 10);
  EXPECT_THAT(
      text, testing::ContainsRegex("x\n```\n\n… and [0-9,]+ more lines, left out for length.\n\n</details>"));
}

TEST(Markdown, KeepsTheFunctionThatWentWrongAmongMany) {
  Report report = reportOn({200, changed(std::string(1'200, '`'), 2, 1, Verdict::Same)});
  for (FunctionReport &function : report.functions)
    function.comparisons[0].diff.assign(20, {DiffKind::Added, 0, 1, std::string(900, '`')});
  report.functions.push_back(changed("wrong", 2, 1, Verdict::Different));
  const std::string text = writeMarkdown(report);
  EXPECT_LE(text.size(), markdownCharacters);
  EXPECT_THAT(text, HasSubstr("#### `@wrong`"));
  EXPECT_THAT(text, HasSubstr("more functions are left out"));
}

TEST(Writers, TakeBytesThatAreNotUtf8) {
  Report report = reportOn({changed("caf\xE9", 2, 1, Verdict::Same)});
  report.file = "\xFF.mlir";
  EXPECT_TRUE(llvm::json::isUTF8(writeHtml(report)));
  EXPECT_TRUE(llvm::json::isUTF8(writeMarkdown(report)));
}

TEST(Writers, LeaveTheEditsOut) {
  Report report = reportOn({changed("f", 2, 1, Verdict::Same)});
  report.edits = {{0, 1, "the edited text"}};
  EXPECT_THAT(writeHtml(report) + writeMarkdown(report), Not(HasSubstr("the edited text")));
}

} // namespace
} // namespace loupe::viz

// The client with the real worker.

#include "client/Client.h"

#include <gmock/gmock.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>

#include <csignal>
#include <fstream>
#include <unistd.h>

namespace loupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view indexing = R"(func.func @f(%x: index) -> index {
  %a, %b = affine.delinearize_index %x into (4, 8) : index, index
  return %b : index
})";

Request everyStage() {
  return {.verb = Verb::Run,
          .input = {"in.mlir", indexing},
          .wanted = {.graphs = true, .cost = true, .check = true}};
}

TEST(Client, AnswersInStages) {
  std::vector<Stage> next;
  const Report report = Client().ask(everyStage(), [&](const Report &partial) {
    next.push_back(partial.pending.front());
    EXPECT_FALSE(partial.edits.empty());
    EXPECT_EQ(partial.functions.at(0).comparisons.at(0).graph.has_value(), next.size() > 1);
    EXPECT_EQ(partial.functions.at(0).after.cost.has_value(), next.size() > 2);
  });
  EXPECT_THAT(next, ElementsAre(Stage::Graphs, Stage::Cost, Stage::Check));
  EXPECT_EQ(report.functions.at(0).check.verdict, Verdict::Same);
}

TEST(Client, ACrashCostsOnlyTheStagesAfterIt) {
  Client client;
  Request request = everyStage();
  // So much is still to come that the worker can't have answered it all before the signal.
  request.wanted.variants = true;
  const std::string endless = R"(func.func @f(%x: index) -> index {
    %a, %b = affine.delinearize_index %x into (4, 8) : index, index
    cf.br ^loop
  ^loop:
    cf.br ^loop
  })";
  request.input.bytes = endless;
  const Report report = client.ask(request, [&](const Report &) { kill(client.workerPid(), SIGSEGV); });
  EXPECT_FALSE(report.failure);
  EXPECT_FALSE(report.edits.empty());
  EXPECT_TRUE(report.pending.empty());
  EXPECT_EQ(report.functions.at(0).check.verdict, Verdict::Unchecked);
  EXPECT_THAT(report.functions.at(0).check.cause, HasSubstr("the worker"));
  EXPECT_EQ(client.ask(everyStage()).functions.at(0).check.verdict, Verdict::Same);
}

TEST(Client, AStopEndsTheWorkerAndTheNextRequestStartsAnother) {
  Client client;
  std::stop_source stop;
  int stopped = 0;
  const Report report = client.ask(
      everyStage(),
      [&](const Report &) {
        stopped = client.workerPid();
        stop.request_stop();
      },
      stop.get_token());
  ASSERT_TRUE(report.failure);
  EXPECT_EQ(report.failure->kind, FailureKind::Cancelled);
  EXPECT_NE(kill(stopped, 0), 0);
  EXPECT_FALSE(client.ask(everyStage()).failure);
}

TEST(Client, TheWorkerGetsNoSecret) {
  setenv("DEPLOY_TOKEN", "hunter2", 1);
  Client client;
  ASSERT_FALSE(client.ask(everyStage()).failure);
  const auto environment =
      llvm::MemoryBuffer::getFileAsStream("/proc/" + llvm::Twine(client.workerPid()) + "/environ");
  ASSERT_TRUE(environment);
  EXPECT_TRUE((*environment)->getBuffer().contains("PATH="));
  EXPECT_FALSE((*environment)->getBuffer().contains("hunter2"));
}

TEST(Client, APreloadedLibraryEndsWithItsRequest) {
  const std::string library = testing::TempDir() + "library" + std::to_string(getpid()) + ".mlir";
  Request request{.verb = Verb::Run,
                  .input = {"in.mlir", "func.func @f(%x: i32) { %dead = arith.addi %x, %x : i32  return }"},
                  .steps = {passesStep("transform-preload-library{transform-library-paths=" + library +
                                       "},transform-interpreter")}};
  Client client;
  for (const std::string script : {"transform.apply_cse to %root : !transform.any_op", ""}) {
    std::ofstream(library) << "module attributes {transform.with_named_sequence} { transform.named_sequence "
                              "@__transform_main(%root: !transform.any_op) { "
                           << script << " transform.yield } }";
    const Report report = client.ask(request);
    EXPECT_FALSE(report.failure) << report.failure->message;
    EXPECT_EQ(report.edits.empty(), script.empty());
  }
  std::remove(library.c_str());
}

TEST(Client, StepsRunInTheirOrderEachOnItsOwnSite) {
  const std::string text = std::string(indexing) + R"(
func.func @g(%x: index) -> index {
  %a, %b = affine.delinearize_index %x into (4, 8) : index, index
  return %b : index
})";
  StepSpec last = transformStep("expand-index:to=affine");
  last.site = text.rfind("%a,");
  StepSpec first = transformStep("expand-index:to=arith");
  first.site = text.find("%a,");
  const Report report = Client().ask(
      {.verb = Verb::Run, .input = {"in.mlir", text}, .steps = {last, passesStep("symbol-dce"), first}});
  EXPECT_THAT(applyEdits(text, report.edits), testing::ContainsRegex("arith.andi.*@g.*affine.apply"));
  EXPECT_EQ(report.steps.at(1).number, 3);
  EXPECT_EQ(report.idleSteps.at(0).spec, "symbol-dce");
}

/// The op, on an unranked %x, and its result's type.
class UnrankedFix : public testing::TestWithParam<std::pair<const char *, const char *>> {};

TEST_P(UnrankedFix, MakesTheFileValid) {
  const std::string text =
      llvm::formatv("func.func @f(%x: tensor<*xf32>, %w: tensor<2xf32>, %k: tensor<1x3x3x1xf32>, "
                    "%o: {1}, %z: f32) -> {1} {{\n  %r = {0} {1}\n  return %r : {1}\n}\n",
                    GetParam().first, GetParam().second);
  Client client;
  const Report broken = client.ask({.input = {"in.mlir", text}});
  ASSERT_FALSE(broken.diagnostics.empty());
  const Diagnostic &error = broken.diagnostics.front();
  EXPECT_THAT(error.message, HasSubstr("needs a rank, but %x"));
  ASSERT_TRUE(error.fix);
  const std::string fixed = applyEdits(text, error.fix->edits);
  const Report mended = client.ask({.input = {"in.mlir", fixed}});
  EXPECT_TRUE(mended.diagnostics.empty()) << fixed << mended.diagnostics.front().message;
}

INSTANTIATE_TEST_SUITE_P(
    Ops, UnrankedFix,
    testing::Values(
        std::pair(
            "tensor.pad %x low[1, 0] high[1, 0] {\n^bb0(%i: index, %j: index):\ntensor.yield %z : f32\n} : "
            "tensor<*xf32> to",
            "tensor<6x4xf32>"),
        std::pair("tensor.expand_shape %x [[0, 1], [2]] output_shape [2, 3, 4] : tensor<*xf32> into",
                  "tensor<2x3x4xf32>"),
        std::pair("tensor.collapse_shape %x [[0, 1], [2]] : tensor<*xf32> into", "tensor<?x4xf32>"),
        std::pair("tensor.collapse_shape %x [[0, 1], [2]] : tensor<*xf32> into", "tensor<6x4xf32>"),
        std::pair("linalg.pooling_ncw_max ins(%x, %w : tensor<*xf32>, tensor<2xf32>) outs(%o : "
                  "tensor<1x2x3xf32>) ->",
                  "tensor<1x2x3xf32>"),
        std::pair(
            "linalg.conv_2d_nhwc_fhwc {strides = dense<1> : tensor<2xi64>}\nins(%x, %k : tensor<*xf32>, "
            "tensor<1x3x3x1xf32>) outs(%o : tensor<1x4x4x1xf32>) ->",
            "tensor<1x4x4x1xf32>")));

} // namespace
} // namespace loupe

#include "analysis/cost/Estimate.h"
#include "analysis/codegen/Target.h"
#include "test/analysis/cost/Context.h"
#include "viz/model/Phrases.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

using namespace loupe;
using namespace loupe::analysis;
using llvm::StringRef;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

namespace {

/// Of `@f`, wherever it is nested; a function `@original` is the side that it is compared with.
llvm::Expected<Cost> estimate(const std::string &text, const PinnedArguments &pins = {},
                              const Core &core = cores()[0]) {
  auto module = mlir::parseSourceString<mlir::ModuleOp>(text, &test::context());
  if (!module)
    return llvm::createStringError("the test's text does not parse");
  std::map<StringRef, mlir::FunctionOpInterface> functions;
  module->walk([&](mlir::FunctionOpInterface function) { functions[function.getName()] = function; });
  return estimateCost(functions["f"], core, pins, functions["original"]);
}

Cost costOf(const std::string &text, const PinnedArguments &pins = {}, const Core &core = cores()[0]) {
  llvm::Expected<Cost> cost = estimate(text, pins, core);
  if (cost)
    return *cost;
  ADD_FAILURE() << toString(cost.takeError());
  return {};
}

std::string errorOf(const std::string &text, const PinnedArguments &pins = {}) {
  return toString(estimate(text, pins).takeError());
}

int64_t executionsOf(const Cost &cost, StringRef instruction) {
  int64_t count = 0;
  for (const AssemblyLine &line : cost.assembly)
    count += StringRef(line.text).contains(instruction) ? line.executions : 0;
  return count;
}

/// A call that LLVM can neither remove nor vectorize, so that tests can count it.
constexpr const char *tick = "func.call @tick() : () -> ()\n";

std::string ticking(const std::string &arguments, const std::string &body) {
  return "func.func private @tick()\nfunc.func @f(" + arguments + ") {\n" + body + "\nreturn\n}";
}

int64_t ticksOf(const std::string &arguments, const std::string &body, const PinnedArguments &pins = {}) {
  return executionsOf(costOf(ticking(arguments, body), pins), "tick");
}

const std::string countedLoop = ticking("%from: index, %to: index, %step: index, %unused: i32",
                                        std::string("scf.for %i = %from to %to step %step {") + tick + "}");

const std::string dynamicPooling = R"(
  func.func @f(%in: tensor<1x?x?xf32>, %window: tensor<?xf32>,
               %out: tensor<1x5x?xf32> {bufferization.writable = true}) -> tensor<1x5x?xf32> {
    %r = linalg.pooling_ncw_sum {strides = dense<2> : vector<1xi64>, dilations = dense<1> : vector<1xi64>}
        ins(%in, %window : tensor<1x?x?xf32>, tensor<?xf32>) outs(%out : tensor<1x5x?xf32>) -> tensor<1x5x?xf32>
    return %r : tensor<1x5x?xf32>
  })";

const std::string transposing = R"(func.func @f(%x: memref<vector<8xf32>>, %y: memref<vector<8xf32>>) {
    %v = memref.load %x[] : memref<vector<8xf32>>
    %t = vector.shuffle %v, %v [3, 7, 0, 5, 1, 2, 6, 4] : vector<8xf32>, vector<8xf32>
    %s = arith.addf %t, %v : vector<8xf32>
    memref.store %s, %y[] : memref<vector<8xf32>>
    return
  })";

TEST(Cores, FeaturedOnesComeFirst) {
  std::vector<std::pair<std::string, int>> featured;
  for (const Core &core :
       llvm::make_range(cores().begin(), llvm::find_if_not(cores(), std::mem_fn(&Core::featured))))
    featured.emplace_back(core.name, core.vectorBits);
  EXPECT_THAT(featured, ElementsAre(std::pair("spacemit-x60", 256), std::pair("sifive-x280", 512),
                                    std::pair("sifive-p670", 128)));
  EXPECT_GT(cores().size(), featured.size());
}

TEST(Cores, EachHasAModelOfVectorCode) {
  for (const Core &core : cores()) {
    Cost cost = costOf(transposing, {}, core);
    EXPECT_GT(cost.shares.permute, 0) << core.name;
    EXPECT_THAT(view::assumptionsOf(cost), IsEmpty()) << core.name;
  }
}

TEST(Figures, AddUpAndAreTiedToLines) {
  Cost cost = costOf(transposing);
  EXPECT_EQ(cost.cycles,
            cost.shares.permute + cost.shares.memory + cost.shares.arithmetic + cost.shares.scalar);
  EXPECT_EQ(cost.instructions, executionsOf(cost, ""));
  EXPECT_EQ(cost.permutes, 1);
  ASSERT_FALSE(cost.assembly.empty());
  EXPECT_EQ(cost.assembly.front().text, "f:");
  std::vector<int> lines;
  for (const AssemblyLine &line : cost.assembly)
    if (StringRef(line.text).contains("vrgather") || StringRef(line.text).contains("vfadd"))
      lines.push_back(line.line);
  EXPECT_THAT(lines, ElementsAre(3, 4));
}

TEST(Loops, HugeNestsAreCountedExactly) {
  EXPECT_EQ(
      ticksOf("",
              std::string(
                  "affine.for %i = 0 to 100003 { affine.for %j = 0 to 70001 { affine.for %k = 0 to 90007 {") +
                  tick + "}}}"),
      int64_t{100003} * 70001 * 90007);
}

TEST(Loops, APartialLastTileIsCountedExactly) {
  EXPECT_EQ(
      ticksOf("",
              std::string(
                  "affine.for %i = 0 to 1000000007 step 1000 { affine.for %j = affine_map<(i) -> (i)>(%i) to "
                  "min affine_map<(i) -> (i + 1000, 1000000007)>(%i) {") +
                  tick + "}}"),
      1000000007);
}

TEST(Loops, AConditionThatChangesLateIsSeen) {
  EXPECT_EQ(ticksOf("", std::string("affine.for %i = 0 to 5000000 { affine.if affine_set<(i) : (i - 4000000 "
                                    ">= 0, 4000122 - i >= 0)>(%i) {") +
                            tick + "}}"),
            123);
}

TEST(Loops, JoinedConditionsAreCountedExactly) {
  EXPECT_EQ(ticksOf("%n: index",
                    std::string("affine.for %i = 0 to 5000000 { affine.if affine_set<(i)[n] : (i - 4000000 "
                                ">= 0, n - i >= 0)>(%i)[%n] {") +
                        tick + "}}",
                    {{0, "4000122"}}),
            123);
}

TEST(Loops, TripsThatDifferAreSampled) {
  Cost triangle = costOf(ticking(
      "", std::string("affine.for %i = 0 to 3000000 { affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {") +
              tick + "}}"));
  EXPECT_NEAR(executionsOf(triangle, "tick"), 4.5e12, 4.5e10);
  EXPECT_THAT(view::assumptionsOf(triangle), testing::Contains(HasSubstr("samples")));
  for (int period : {2, 8, 37, 1000, 1024})
    EXPECT_NEAR(
        ticksOf(
            "",
            llvm::formatv(
                "affine.for %i = 0 to 9000000 {{ affine.if affine_set<(i) : (i mod {0} == 0)>(%i) {{ {1} }}",
                period, tick)),
        9e6 / period, 9e5 / period)
        << period;
}

TEST(Loops, ACarriedRingIndexIsNotTakenForACounter) {
  EXPECT_EQ(ticksOf("%start: i64", std::string(R"(
    %one = arith.constant 1 : i64
    %mask = arith.constant 1023 : i64
    affine.for %i = 0 to 5000 iter_args(%slot = %start) -> i64 {
      %first = arith.cmpi eq, %slot, %one : i64
      scf.if %first { )") + tick + R"( }
      %further = arith.addi %slot, %one : i64
      %next = arith.andi %further, %mask : i64
      affine.yield %next : i64
    })",
                    {{0, "0"}}),
            5);
}

TEST(Loops, AnOrIsNotTakenForASum) {
  EXPECT_EQ(ticksOf("%bit: index", std::string(R"(
    %limit = arith.constant 42 : index
    affine.for %i = 0 to 185 {
      %both = arith.ori %i, %bit : index
      %low = arith.cmpi slt, %both, %limit : index
      scf.if %low { )") + tick + "}}",
                    {{0, "8"}}),
            36);
}

TEST(Loops, DoublingIsNotTakenForEvenSteps) {
  EXPECT_EQ(ticksOf("%n: i64",
                    std::string(R"(
    %one = arith.constant 1 : i64
    scf.while (%i = %one) : (i64) -> i64 {
      %go = arith.cmpi slt, %i, %n : i64
      scf.condition(%go) %i : i64
    } do { ^bb0(%i: i64): )") +
                        tick + R"(
      %next = arith.addi %i, %i : i64
      scf.yield %next : i64
    })",
                    {{0, "1000000000"}}),
            30);
}

TEST(Assumptions, BoundsGetValuesThatLetTheLoopRun) {
  Cost cost = costOf(countedLoop);
  EXPECT_EQ(executionsOf(cost, "tick"), 64);
  EXPECT_THAT(view::assumptionsOf(cost),
              ElementsAre("Argument 0 is assumed to be 0.", "Argument 1 is assumed to be 64.",
                          "Argument 2 is assumed to be 1.", "The work inside calls to tick is not counted."));
}

TEST(Assumptions, WhileLoopsRunUpwardAndDownward) {
  auto loop = [](const char *predicate, const char *step) {
    return llvm::formatv("scf.while (%i = %start) : (i32) -> i32 {{ %go = arith.cmpi {0}, %i, %limit : i32 "
                         "scf.condition(%go) %i : i32 } "
                         "do {{ ^bb0(%i: i32): {2} %next = arith.{1} %i, %step : i32 scf.yield %next : i32 }",
                         predicate, step, tick)
        .str();
  };
  EXPECT_EQ(ticksOf("%start: i32, %limit: i32, %step: i32", loop("slt", "addi")), 64);
  EXPECT_EQ(ticksOf("%start: i32, %limit: i32, %step: i32", loop("sge", "subi")), 64);
}

TEST(Assumptions, PinsChangeTheCountButNotTheCode) {
  Cost pinned = costOf(countedLoop, {{0, "-5"}, {1, "1000"}, {2, "10"}});
  EXPECT_EQ(executionsOf(pinned, "tick"), 101);
  EXPECT_THAT(view::assumptionsOf(pinned), testing::Contains("Argument 1 is pinned to 1000."));
  Cost none = costOf(countedLoop, {{1, "0"}});
  EXPECT_EQ(executionsOf(none, "tick"), 0);
  EXPECT_TRUE(llvm::equal(pinned.assembly, none.assembly,
                          [](const auto &a, const auto &b) { return a.text == b.text; }));
}

TEST(Assumptions, PinsThatDoNotFitAreIgnored) {
  EXPECT_EQ(costOf(countedLoop, {{1, "4x4"}, {2, "0.5"}, {9, "1"}}).assumptions,
            costOf(countedLoop).assumptions);
  EXPECT_EQ(costOf(dynamicPooling, {{0, "2x5x9"}, {1, "3x3"}, {2, "1x5x-1"}}).assumptions,
            costOf(dynamicPooling).assumptions);
}

TEST(Assumptions, SizesAreValidForTheOps) {
  EXPECT_THAT(view::assumptionsOf(costOf(dynamicPooling)),
              ElementsAre("The shape of argument 0 is assumed to be 1x5x129.",
                          "The shape of argument 1 is assumed to be 3.",
                          "The shape of argument 2 is assumed to be 1x5x64."));
  EXPECT_THAT(view::assumptionsOf(costOf(dynamicPooling, {{0, "1x5x1000"}, {1, "4"}})),
              ElementsAre("The shape of argument 0 is pinned to 1x5x1000.",
                          "The shape of argument 1 is pinned to 4.",
                          "The shape of argument 2 is assumed to be 1x5x499."));
}

TEST(Assumptions, TheOriginalDecidesForAllSides) {
  Cost cost =
      costOf(ticking("%n: index, %m: index", std::string("affine.for %i = 0 to %n {") + tick + "}") + R"(
    func.func @original(%n: index, %m: index) { scf.for %i = %m to %m step %n {} return })");
  EXPECT_EQ(executionsOf(cost, "tick"), 1);
}

TEST(Assumptions, ABranchOnDataGoesBothWays) {
  std::string body =
      std::string("affine.for %i = 0 to 1000 { %b = affine.load %flags[%i] : memref<1000xi1> scf.if %b {") +
      tick + "}}";
  Cost cost = costOf(ticking("%flags: memref<1000xi1>", body));
  EXPECT_EQ(executionsOf(cost, "tick"), 500);
  EXPECT_THAT(view::assumptionsOf(cost), testing::Contains(HasSubstr("half of the time")));
  EXPECT_EQ(ticksOf("%b: i1", std::string("scf.if %b {") + tick + "}", {{0, "false"}}), 0);
  EXPECT_EQ(ticksOf("%b: i1", std::string("scf.if %b {") + tick + "}", {{0, "true"}}), 1);
}

TEST(Assumptions, ALoopOnDataRunsAlikeWithOrWithoutAZeroTripCheck) {
  std::string test = "%go = func.call @more() : () -> i1\n";
  std::string rotated =
      std::string("scf.while : () -> () {") + tick + test + "scf.condition(%go) } do { scf.yield }";
  std::vector<int64_t> ticks;
  for (const std::string &body :
       {"scf.while : () -> () {" + test + "scf.condition(%go) } do {" + tick + "scf.yield }",
        "%first = func.call @more() : () -> i1 scf.if %first {" + rotated + "}"}) {
    Cost cost = costOf("func.func private @more() -> i1\n" + ticking("", body));
    ticks.push_back(executionsOf(cost, "tick"));
    EXPECT_THAT(view::assumptionsOf(cost), testing::Contains(HasSubstr("assumed to run 64 times")));
  }
  EXPECT_EQ(ticks[0], ticks[1]);
  EXPECT_NEAR(ticks[0], 64, 1) << "the last test of the condition may count as a trip";
}

TEST(Assumptions, AnAtomicSucceedsAtOnce) {
  for (const auto &[kind, type] : {std::pair<std::string, std::string>{"maximumf", "f32"},
                                   {"addf", "f32"},
                                   {"addf", "f16"},
                                   {"addf", "f64"},
                                   {"maxs", "i8"}}) {
    const std::string memref = "memref<100x" + type + ">";
    const Cost cost = costOf("func.func @f(%m: " + memref + ", %v: " + type +
                             ") { affine.for %i = 0 to 100 {" + "%r = memref.atomic_rmw " + kind +
                             " %v, %m[%i] : (" + type + ", " + memref + ") -> " + type + "} return }");
    EXPECT_GT(cost.instructions, 400) << kind << type;
    EXPECT_LT(cost.instructions, 4000) << kind << type;
    EXPECT_THAT(view::assumptionsOf(cost), testing::Not(testing::Contains(HasSubstr("64 times"))))
        << kind << type;
  }
}

TEST(Assumptions, AVectorizedMaximumMeetsNoNan) {
  const auto costWith = [](const std::string &combiner) {
    return costOf(
        "func.func @f(%a: tensor<32000xf32>, %z: tensor<f32>) -> tensor<f32> { %r = linalg.reduce {" +
        combiner +
        "} ins(%a : tensor<32000xf32>) outs(%z : tensor<f32>) dimensions = [0] return %r : tensor<f32> }");
  };
  const Cost guarded = costWith("arith.maxnumf");
  EXPECT_FALSE(guarded.assumed);
  EXPECT_GT(guarded.cycles, costWith("arith.maximumf").cycles / 2);
}

TEST(Assumptions, ACopyCostsTheSameOnceLowered) {
  const Cost written = costOf("func.func @f(%a: memref<100000xf32>, %b: memref<100000xf32>) {"
                              "memref.copy %a, %b : memref<100000xf32> to memref<100000xf32> return }");
  const Cost lowered = costOf(R"(func.func @f(%a: !llvm.ptr, %b: !llvm.ptr) {
    %n = arith.constant 400000 : i64
    "llvm.intr.memcpy"(%b, %a, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    return
  })");
  EXPECT_NEAR(lowered.cycles, written.cycles, 0.1 * written.cycles);
}

TEST(Assumptions, AssertionsHold) {
  EXPECT_EQ(ticksOf("%b: i1", std::string("cf.assert %b, \"no\"\naffine.for %i = 0 to 500 {") + tick + "}"),
            500);
}

TEST(Calls, FunctionsOfTheFileAreCountedAndOtherOpsThereDoNotMatter) {
  Cost cost = costOf(std::string(R"(
    "other.thing"() : () -> ()
    module @inner {
      func.func private @tick()
      func.func private @helper(%n: index) attributes {no_inline} { affine.for %i = 0 to %n {)") +
                         tick + R"(} return }
      func.func private @f(%n: index) { affine.for %i = 0 to 300 { func.call @helper(%n) : (index) -> () } return }
      func.func @broken() { "other.op"() : () -> () return }
    })",
                     {{0, "1000"}});
  EXPECT_EQ(executionsOf(cost, "tick"), 300'000);
}

TEST(Calls, RecursionIsListedAsUncounted) {
  Cost cost = costOf(
      ticking("%b: i1", std::string("scf.if %b { func.call @f(%b) : (i1) -> ()\n") + tick + "}"), {{0, "1"}});
  EXPECT_THAT(view::assumptionsOf(cost),
              testing::Contains("The work inside calls to f, tick is not counted."));
}

TEST(Calls, CopiesAndFillsAreCounted) {
  Cost cost = costOf(R"(func.func @f(%x: tensor<5000xf32>) -> tensor<9000xf32> {
    %zero = arith.constant 0.0 : f32
    %r = tensor.pad %x low[0] high[4000] { ^bb0(%i: index): tensor.yield %zero : f32 } : tensor<5000xf32> to tensor<9000xf32>
    return %r : tensor<9000xf32>
  })");
  EXPECT_THAT(view::assumptionsOf(cost), ElementsAre("The work inside calls to malloc is not counted."));
  EXPECT_GE(executionsOf(cost, "vse32.v"), 14000 / 64);
}

TEST(Weights, ElidedOnesCostTheSameAndAreNotListed) {
  auto with = [](const std::string &resource) {
    return "func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> { %w = arith.constant dense_resource<" +
           resource + R"(> : tensor<2xf32>
      %r = arith.addf %x, %w : tensor<2xf32>  return %r : tensor<2xf32> })";
  };
  Cost present =
      costOf(with("w") + R"({-# dialect_resources: { builtin: { w: "0x040000000000803F00000040" } } #-})");
  EXPECT_EQ(costOf(with("__elided__")).cycles, present.cycles);
  EXPECT_EQ(present.assembly.size(), present.instructions + 1U);
}

TEST(Lowering, TakesEachDialect) {
  auto module = test::parseInput("dialects.mlir");
  ASSERT_TRUE(module);
  for (auto function : module->getOps<mlir::FunctionOpInterface>()) {
    if (function.isExternal())
      continue;
    llvm::Expected<Cost> cost = estimateCost(function, cores()[0], {});
    EXPECT_TRUE(cost && cost->instructions > 1)
        << function.getName().str() << ": " << toString(cost.takeError());
  }
}

TEST(Errors, NameTheOpAndItsLine) {
  EXPECT_THAT(errorOf("func.func @f() {\n\"mine.op\"() : () -> ()\nreturn }"),
              HasSubstr("could not lower 'mine.op' on line 2"));
  EXPECT_THAT(errorOf("func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {\n\n%r = \"mine.op\"(%x) : "
                      "(tensor<4xf32>) -> tensor<4xf32>\nreturn %r : tensor<4xf32> }"),
              HasSubstr("could not lower 'mine.op' on line 3"));
  EXPECT_THAT(errorOf("func.func private @f()"), HasSubstr("no body"));
}

TEST(Errors, SayWhatNeverEnds) {
  EXPECT_THAT(errorOf(countedLoop, {{2, "0"}}), HasSubstr("never ends"));
  EXPECT_THAT(errorOf("func.func @f() { cf.br ^a\n^a: cf.br ^a }"), HasSubstr("never returns"));
}

TEST(Cores, HaveTheVectorLengthThatLlvmPromises) {
  for (const Core &core : cores()) {
    const auto target = cost::createTargetMachine(core);
    const auto has = [&](int bits) {
      return target->getMCSubtargetInfo()->checkFeatures("+zvl" + std::to_string(bits) + "b");
    };
    EXPECT_TRUE(has(core.vectorBits) && !has(2 * core.vectorBits)) << core.name;
  }
}

/// Against the K1's timings in rvv-bench, for e32 and LMUL 4.
TEST(Corrections, GiveTheThroughputOfSilicon) {
  const auto cyclesEach = [](const Core &core, const std::string &trip, StringRef instruction) {
    const Cost cost = costOf(R"(
      func.func @f(%buffer: memref<64xi32>, %x: vector<32xi32>, %y: vector<32xi32>) -> vector<32xi32> {
        %0 = arith.constant 0 : index
        %r:2 = affine.for %i = 0 to 100000 iter_args(%a = %x, %b = %y) -> (vector<32xi32>, vector<32xi32>) {)" +
                                 trip + R"(
        }
        return %r#0 : vector<32xi32>
      })",
                             {}, core);
    return static_cast<double>(cost.coreCycles) / static_cast<double>(executionsOf(cost, instruction));
  };
  const std::string sums = R"(
    %c = arith.addi %a, %b : vector<32xi32>
    %d = arith.addi %c, %b : vector<32xi32>
    affine.yield %c, %d : vector<32xi32>, vector<32xi32>)";
  Core uncorrected = cores()[0];
  uncorrected.corrections.clear();
  EXPECT_NEAR(cyclesEach(cores()[0], sums, "vadd"), 4, 1);
  EXPECT_GT(cyclesEach(uncorrected, sums, "vadd"), 7);
}

} // namespace

// Logs each address that the generated code touches under QEMU, and gives them to a plain cache simulation.
#include "analysis/codegen/Target.h"
#include "analysis/cost/memory/Traffic.h"
#include "analysis/cost/trace/Walk.h"
#include "passes/Registry.h"
#include "test/analysis/cost/Context.h"
#include "test/analysis/cost/Qemu.h"

#include <llvm/Support/Regex.h>

using namespace loupe;
using namespace loupe::analysis;
using llvm::StringRef;

namespace {

/// Small, so that short traces pass them. A sharpness this high is the replacement of the oldest line.
const Memory memory = {.caches = {{.bytes = 8 << 10, .ways = 8}, {.bytes = 64 << 10, .ways = 16}},
                       .sharpness = 1000};

struct Record {
  uint32_t address;
  int32_t stride;
  uint16_t elements;
  uint8_t bytes;
  uint8_t isStore;
};

/// Puts code that appends a `Record` before each load and store. Compiled code leaves `gp` and `tp` alone.
std::string instrumented(StringRef assembly, const Core &core) {
  const llvm::Regex access(
      R"(^[[:space:]](v|f?)([ls])([a-z0-9]+)(\.v)?[[:space:]][a-z0-9]+, (.*)\(([a-z0-9]+)\)(, ([ast][0-9]+|zero))?)");
  const llvm::Regex vector("^(s?)(seg([2-8]))?e([0-9]+)$"), whole("^([1248])r");
  std::string text;
  for (StringRef line : llvm::split(assembly, '\n')) {
    if (llvm::SmallVector<StringRef> parts, more; access.match(line, &parts)) {
      std::string elements = "li tp, 1", stride;
      size_t bytes = 1;
      if (parts[1] != "v") {
        bytes <<= StringRef("bhwd").find(parts[3].front());
      } else if (whole.match(parts[3], &more)) {
        elements = "li tp, " + std::to_string(std::stoi(more[1].str()) * core.vectorBits / 8);
      } else if (vector.match(parts[3], &more)) {
        elements = "csrr tp, vl";
        bytes = std::stoi(more[4].str()) / 8 * (more[3].empty() ? 1 : std::stoi(more[3].str()));
        stride = more[1].empty() ? "" : "mv tp, " + parts[8].str();
      } else {
        EXPECT_EQ(parts[3], "m") << line.str();
      }
      text += llvm::formatv("addi tp, {0}, {1}\nsw tp, 0(gp)\n{2}\nsw tp, 4(gp)\n{3}\nsh tp, 8(gp)\n"
                            "li tp, {4}\nsh tp, 10(gp)\naddi gp, gp, 12\n",
                            parts[6], parts[5].empty() ? "0" : parts[5],
                            stride.empty() ? "li tp, " + std::to_string(bytes) : stride, elements,
                            bytes + (parts[2] == "s" ? 256 : 0));
    }
    text += line.str() + "\n";
  }
  return text;
}

struct Counts {
  double misses = 0;
  double writeBacks = 0;
};

/// Of the second of two calls.
Counts simulate(llvm::ArrayRef<Record> records, const Cache &cache) {
  struct Line {
    int64_t number = -1;
    bool dirty = false;
  };
  std::vector<std::vector<Line>> sets(cache.bytes / cache.ways / memory.lineBytes,
                                      std::vector<Line>(cache.ways));
  Counts counts;
  const auto touch = [&](int64_t number, bool isStore) {
    std::vector<Line> &set = sets[number % sets.size()];
    auto line = std::ranges::find(set, number, &Line::number);
    if (line == set.end()) {
      ++counts.misses;
      counts.writeBacks += (--line)->dirty;
      *line = {number};
    }
    line->dirty |= isStore;
    std::rotate(set.begin(), line, line + 1);
  };
  for (int call = 0; call < 2; ++call) {
    counts = {};
    for (const Record &record : records)
      for (int64_t index = 0, at = record.address; index < record.elements; ++index, at += record.stride) {
        touch(at / memory.lineBytes, record.isStore);
        touch((at + record.bytes - 1) / memory.lineBytes, record.isStore);
      }
  }
  return counts;
}

/// Applies the transform that the function's `rewrite` attribute names, if it has one.
void rewrite(mlir::FunctionOpInterface function, const Core &core) {
  const auto spec = function->getAttrOfType<mlir::StringAttr>("rewrite");
  if (!spec)
    return;
  const passes::Invocation invocation = llvm::cantFail(passes::resolve(transformStep(spec.getValue()), core));
  mlir::Operation &site = *llvm::find_if(
      function.front(), [&](mlir::Operation &op) { return invocation.transform->isSite(&op); });
  mlir::IRRewriter rewriter(&site);
  passes::Memo memo;
  ASSERT_EQ(invocation.transform->match(&site, invocation.settings, memo), std::nullopt);
  llvm::cantFail(invocation.transform->apply(rewriter, &site, invocation.settings, memo));
}

class Misses : public test::QemuTest, public testing::WithParamInterface<std::string> {};

TEST_P(Misses, MatchASimulationOfTheAddressTrace) {
  const Core &core = cores().front();
  test::context().loadAllAvailableDialects();
  auto module = test::parseInput("nests.mlir");
  ASSERT_TRUE(module);
  auto function = module->lookupSymbol<mlir::FunctionOpInterface>(GetParam());
  rewrite(function, core);
  const std::vector<AssumedArgument> arguments = assumeArguments(function, {});
  const std::unique_ptr<llvm::TargetMachine> target = cost::createTargetMachine(core, test::withinQemu);
  const auto compile = [&] { return llvm::cantFail(cost::compile(function, arguments, *target)); };

  const cost::CompiledFunction compiled = compile();
  assemble("kernel", instrumented(emit(compile(), *target, llvm::CodeGenFileType::AssemblyFile), core));
  link(compiled.parameters);
  const std::string log = emulate(core);
  const llvm::ArrayRef records(reinterpret_cast<const Record *>(log.data()), log.size() / sizeof(Record));

  const cost::MachineCode code =
      llvm::cantFail(cost::generateCode(*compiled.module, *target, core.vectorBits));
  const cost::Walk path = llvm::cantFail(cost::walk(code, compiled.parameters));
  const std::vector<cost::Stream> streams =
      cost::trafficOf(path.pattern, code, memory, [](uint64_t) { return 0; });
  // Where a loop's lines just about fill a cache, the misses depend on how its buffers are aligned.
  const double allowed = StringRef(GetParam()).starts_with("edge_") ? 0.5 : 0.25;
  llvm::outs() << "| " << GetParam();
  for (const auto &[level, cache] : llvm::enumerate(memory.caches)) {
    Counts predicted;
    for (const cost::Stream &stream : streams) {
      predicted.misses += stream.misses[level];
      predicted.writeBacks += stream.writeBacks[level];
    }
    const Counts simulated = simulate(records, cache);
    llvm::outs() << llvm::formatv(" | {0:F0} / {1:F0} | {2:F0} / {3:F0}", predicted.misses, simulated.misses,
                                  predicted.writeBacks, simulated.writeBacks);
    EXPECT_GT(simulated.misses, 500) << "cache " << level + 1;
    EXPECT_NEAR(predicted.misses, simulated.misses, simulated.misses * allowed) << "cache " << level + 1;
    EXPECT_NEAR(predicted.writeBacks, simulated.writeBacks,
                std::max(simulated.writeBacks * allowed, simulated.misses / 50))
        << "cache " << level + 1;
  }
  llvm::outs() << " |\n";
  llvm::outs().flush();
}

INSTANTIATE_TEST_SUITE_P(Nests, Misses,
                         testing::Values("matmul_ijk", "matmul_ikj", "matmul_jki", "tiled_ijk", "tiled_ikj",
                                         "tiled_jki", "convolution_nhwc", "convolution_nchw", "winograd",
                                         "pooling", "vector_pooling", "transpose", "transpose_256", "stencil",
                                         "triangle", "chain", "edge_jki", "edge_convolution"),
                         [](const auto &test) { return test.param; });

} // namespace

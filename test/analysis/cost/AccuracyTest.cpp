// Runs the code that is measured under QEMU, and compares the estimate with what was executed.
#include "analysis/codegen/Target.h"
#include "analysis/cost/Estimate.h"
#include "test/analysis/cost/Context.h"
#include "test/analysis/cost/Qemu.h"

#include <llvm/Support/Regex.h>

using namespace loupe;
using namespace loupe::analysis;
using llvm::StringRef;

namespace {

class Accuracy : public test::QemuTest, public testing::WithParamInterface<std::tuple<std::string, int>> {
protected:
  /// By address, without the runtime and the driver.
  std::map<uint64_t, std::string> disassemble(const Core &core) const {
    std::string listing = run(
        {"llvm-objdump", "-d", "--no-show-raw-insn", "--mcpu=" + core.name, "-j", ".text", path("program")});
    std::map<uint64_t, std::string> instructions;
    for (StringRef line : llvm::split(StringRef(listing).split("<loupe.driver>:").first, '\n')) {
      auto [place, text] = line.split(':');
      uint64_t address = 0;
      // A call is one instruction once a linker has relaxed it.
      if (text.contains("auipc\tra,") || text.contains("auipc\tt1,"))
        continue;
      if (!text.empty() && !place.trim().getAsInteger(16, address))
        instructions[address] =
            text.contains('<') ? text.split("0x").first.ltrim().str() + "." : text.trim().str();
    }
    return instructions;
  }

  std::vector<std::string> execute(const Core &core) const {
    std::map<uint64_t, std::string> instructions = disassemble(core);
    emulate(core, {"-singlestep", "-d", "exec,nochain", "-D", path("log")});
    std::vector<std::string> executed;
    std::string log = read("log");
    for (StringRef line : llvm::split(log, '\n')) {
      uint64_t address = 0;
      if (!line.split('/').second.split('/').first.getAsInteger(16, address) &&
          instructions.contains(address))
        executed.push_back(instructions[address]);
    }
    return executed;
  }

  int64_t cyclesOf(const std::vector<std::string> &executed, const Core &core) const {
    // llvm-mca's time grows with the square of a trace, so a long one is cut where it sets the width anew.
    constexpr size_t pieceBytes = 500'000;
    int64_t cycles = 0;
    std::string text;
    std::string width;
    const llvm::Regex setsWidth("^vseti?vli.*, e([0-9]+),");
    const llvm::Regex indexed("^(v[ls][uo]xei)[0-9]+");
    for (const std::string &instruction : executed) {
      if (llvm::SmallVector<StringRef> parts; setsWidth.match(instruction, &parts)) {
        width = parts[1];
        if (text.size() > pieceBytes)
          cycles += simulate(std::exchange(text, ""), core);
      }
      // llvm-mca would add 100 cycles for each call. It times indexed accesses rightly only at the data's
      // width.
      if (llvm::SmallVector<StringRef> parts; indexed.match(instruction, &parts))
        text += parts[1].str() + width + instruction.substr(parts[0].size()) + "\n";
      else if (!StringRef(instruction).starts_with("jal"))
        text += instruction + "\n";
    }
    return cycles + simulate(text, core);
  }

  int64_t simulate(StringRef trace, const Core &core) const {
    write("trace.s", trace);
    std::string summary = run({"llvm-mca", "-mtriple=riscv64", "-mcpu=" + core.name, "-iterations=1",
                               "--all-views=false", "--summary-view", path("trace.s")});
    int64_t cycles = 0;
    EXPECT_FALSE(
        StringRef(summary).split("Total Cycles:").second.split('\n').first.trim().getAsInteger(10, cycles));
    return cycles;
  }
};

TEST_P(Accuracy, MatchesTheExecutedTrace) {
  const auto &[kernel, coreIndex] = GetParam();
  Core core = cores()[coreIndex];
  core.corrections.clear();
  auto module = test::parseInput("kernels.mlir");
  ASSERT_TRUE(module);
  auto function = module->lookupSymbol<mlir::FunctionOpInterface>(kernel);
  std::vector<AssumedArgument> arguments = assumeArguments(function, {});
  std::unique_ptr<llvm::TargetMachine> target = cost::createTargetMachine(core, test::withinQemu);
  llvm::Expected<cost::CompiledFunction> compiled = cost::compile(function, arguments, *target);
  ASSERT_TRUE(!!compiled) << toString(compiled.takeError());

  write("kernel.o", emit(*compiled, *target, llvm::CodeGenFileType::ObjectFile));
  link(compiled->parameters);
  std::vector<std::string> executed = execute(core);
  ASSERT_GT(executed.size(), 100U);
  int64_t cycles = cyclesOf(executed, core);
  int64_t permutes = llvm::count_if(executed, [](StringRef instruction) {
    return instruction.contains("slide") || instruction.contains("gather") ||
           instruction.contains("compress");
  });

  // Code generation has used up the module, and a clone would get slightly different code.
  llvm::Expected<Cost> estimate =
      cost::measure(llvm::cantFail(cost::compile(function, arguments, *target)), arguments, *target, core);
  ASSERT_TRUE(!!estimate) << toString(estimate.takeError());
  llvm::outs() << llvm::formatv("| {0} | {1} | {2} | {3} | {4} | {5} |\n", kernel, core.name,
                                estimate->instructions, executed.size(), estimate->coreCycles, cycles);
  llvm::outs().flush();
  const bool isSampled = llvm::any_of(
      estimate->assumptions, [](const Assumption &it) { return it.kind == Assumption::SampledLoop; });
  EXPECT_EQ(isSampled, kernel == "long_triangle");
  EXPECT_NEAR(estimate->instructions, executed.size(), isSampled ? executed.size() / 100 : 0);
  EXPECT_EQ(estimate->permutes, permutes);
  EXPECT_NEAR(estimate->coreCycles, cycles, cycles * 0.05);
}

INSTANTIATE_TEST_SUITE_P(
    Kernels, Accuracy,
    testing::Combine(testing::Values("axpy", "matmul", "padded_convolution", "winograd", "max_pooling",
                                     "byte_pooling", "transposes", "masked_rows", "triangle", "partial_tiles",
                                     "rare_call", "collatz", "long_triangle"),
                     testing::Range(0, 3)),
    [](const auto &test) { return std::get<0>(test.param) + "_" + std::to_string(std::get<1>(test.param)); });

} // namespace

// Runs the code that is measured under QEMU, and compares the estimate with what was executed.
#include "analysis/cost/Estimate.h"
#include "analysis/cost/Measure.h"
#include "analysis/cost/Target.h"
#include "test/analysis/cost/Context.h"

#include <gtest/gtest.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/Target/TargetMachine.h>

using namespace loupe;
using namespace loupe::analysis;
using llvm::StringRef;

namespace {

/// The extensions of these cores that QEMU 7.2 can't run.
constexpr StringRef withinQemu = "-zicond,-zcb,-zfa,-zvbb,-zvkb";

/// Calls the driver and exits. `malloc` never frees.
constexpr StringRef runtime = R"(
  .globl _start, malloc, loupe.parameters
  .section .runtime, "ax"
_start:
  call loupe.driver
  li a7, 93
  li a0, 0
  ecall
malloc:
  lla a1, heap_top
  ld a2, 0(a1)
  addi a0, a0, 63
  andi a0, a0, -64
  add a0, a0, a2
  sd a0, 0(a1)
  mv a0, a2
  ret
  .bss
  .balign 4096
buffers: .zero 0x1000000
heap: .zero 0x1000000
  .data
heap_top: .quad heap
loupe.parameters:
)";

class Accuracy : public testing::TestWithParam<std::tuple<std::string, int>> {
protected:
  void SetUp() override { ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("loupe-cost", folder)); }
  void TearDown() override { EXPECT_FALSE(llvm::sys::fs::remove_directories(folder)); }

  std::string path(StringRef name) const { return (folder + "/" + name).str(); }

  void write(StringRef name, StringRef text) const {
    std::error_code error;
    llvm::raw_fd_ostream(path(name), error) << text;
    EXPECT_FALSE(error);
  }

  std::string read(StringRef name) const {
    auto file = llvm::MemoryBuffer::getFile(path(name));
    return file ? (*file)->getBuffer().str() : "";
  }

  std::string run(std::vector<std::string> command) const {
    auto program = llvm::sys::findProgramByName(command[0], {LLVM_TOOLS});
    if (!program)
      program = llvm::sys::findProgramByName(command[0]);
    EXPECT_TRUE(program) << command[0] << " is not installed";
    std::string output = path("output"), errors = path("errors");
    write("output", "");
    write("errors", "");
    int status =
        llvm::sys::ExecuteAndWait(program ? *program : command[0], llvm::to_vector_of<StringRef>(command),
                                  std::nullopt, {StringRef(), output, errors});
    EXPECT_EQ(status, 0) << command[0] << ": " << read("errors").substr(0, 500);
    return read("output");
  }

  void link(const cost::CompiledFunction &compiled, llvm::TargetMachine &target) const {
    llvm::SmallString<0> object;
    llvm::raw_svector_ostream stream(object);
    llvm::legacy::PassManager passes;
    ASSERT_FALSE(target.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile));
    passes.run(*compiled.module);
    write("kernel.o", object);

    std::string assembly = runtime.str();
    for (const cost::Parameter &parameter : compiled.parameters)
      assembly += parameter.isAddress ? llvm::formatv(".quad buffers + {0}\n", parameter.argument << 20).str()
                                      : llvm::formatv(".quad {0}\n", parameter.value.value_or(0)).str();
    write("runtime.s", assembly);
    run({"llvm-mc", "-triple=riscv64", "-mattr=+d", "-target-abi=lp64d", "-filetype=obj", path("runtime.s"),
         "-o", path("runtime.o")});
    run({"ld.lld", path("runtime.o"), path("kernel.o"), "-o", path("program")});
  }

  /// By address, without the runtime and the driver.
  std::map<uint64_t, std::string> disassemble(const Core &core) const {
    std::string listing = run(
        {"llvm-objdump", "-d", "--no-show-raw-insn", "--mcpu=" + core.name, "-j", ".text", path("program")});
    std::map<uint64_t, std::string> instructions;
    for (StringRef line : llvm::split(StringRef(listing).split("<loupe.driver>:").first, '\n')) {
      auto [place, text] = line.split(':');
      uint64_t address = 0;
      if (!text.empty() && !place.trim().getAsInteger(16, address))
        instructions[address] =
            text.contains('<') ? text.split("0x").first.ltrim().str() + "." : text.trim().str();
    }
    return instructions;
  }

  std::vector<std::string> execute(const Core &core) const {
    std::map<uint64_t, std::string> instructions = disassemble(core);
    run({"qemu-riscv64", "-cpu",
         llvm::formatv("rv64,v=true,vext_spec=v1.0,vlen={0},elen=64", core.vectorBits), "-singlestep", "-d",
         "exec,nochain", "-D", path("log"), path("program")});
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
    std::string text;
    std::string width;
    const llvm::Regex setsWidth("^vseti?vli.*, e([0-9]+),");
    const llvm::Regex indexed("^(v[ls][uo]xei)[0-9]+");
    for (const std::string &instruction : executed) {
      if (llvm::SmallVector<StringRef> parts; setsWidth.match(instruction, &parts))
        width = parts[1];
      // llvm-mca would add 100 cycles for each call. It times indexed accesses rightly only at the data's
      // width.
      if (llvm::SmallVector<StringRef> parts; indexed.match(instruction, &parts))
        text += parts[1].str() + width + instruction.substr(parts[0].size()) + "\n";
      else if (!StringRef(instruction).starts_with("jal"))
        text += instruction + "\n";
    }
    write("trace.s", text);
    std::string summary = run({"llvm-mca", "-mtriple=riscv64", "-mcpu=" + core.name, "-iterations=1",
                               "--all-views=false", "--summary-view", path("trace.s")});
    int64_t cycles = 0;
    EXPECT_FALSE(
        StringRef(summary).split("Total Cycles:").second.split('\n').first.trim().getAsInteger(10, cycles));
    return cycles;
  }

  llvm::SmallString<64> folder;
};

TEST_P(Accuracy, MatchesTheExecutedTrace) {
  const auto &[kernel, coreIndex] = GetParam();
  const Core &core = cores()[coreIndex];
  auto module = test::parseInput("kernels.mlir");
  ASSERT_TRUE(module);
  auto function = module->lookupSymbol<mlir::FunctionOpInterface>(kernel);
  std::vector<cost::AssumedArgument> arguments = cost::assumeArguments(function, {});
  std::unique_ptr<llvm::TargetMachine> target = cost::createTargetMachine(core, withinQemu);
  llvm::Expected<cost::CompiledFunction> compiled = cost::compile(function, arguments, *target);
  ASSERT_TRUE(!!compiled) << toString(compiled.takeError());

  link(*compiled, *target);
  std::vector<std::string> executed = execute(core);
  ASSERT_GT(executed.size(), 100U);
  int64_t cycles = cyclesOf(executed, core);
  int64_t permutes = llvm::count_if(executed, [](StringRef instruction) {
    return instruction.contains("slide") || instruction.contains("gather") ||
           instruction.contains("compress");
  });

  // Code generation has used up the module, and a clone would get slightly different code.
  llvm::Expected<Cost> estimate = cost::measure(llvm::cantFail(cost::compile(function, arguments, *target)),
                                                arguments, *target, core.vectorBits);
  ASSERT_TRUE(!!estimate) << toString(estimate.takeError());
  llvm::outs() << llvm::formatv("| {0} | {1} | {2} | {3} | {4} | {5} |\n", kernel, core.name,
                                estimate->instructions, executed.size(), estimate->cycles, cycles);
  llvm::outs().flush();
  EXPECT_EQ(estimate->instructions, std::ssize(executed));
  EXPECT_EQ(estimate->permutes, permutes);
  EXPECT_NEAR(estimate->cycles, cycles, cycles * 0.05);
}

INSTANTIATE_TEST_SUITE_P(
    Kernels, Accuracy,
    testing::Combine(testing::Values("axpy", "matmul", "padded_convolution", "winograd", "max_pooling",
                                     "byte_pooling", "transposes", "masked_rows", "triangle", "partial_tiles",
                                     "rare_call", "collatz"),
                     testing::Range(0, 3)),
    [](const auto &test) { return std::get<0>(test.param) + "_" + std::to_string(std::get<1>(test.param)); });

} // namespace

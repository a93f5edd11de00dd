// Builds a compiled function into a program, and runs tools on it.
#pragma once

#include "analysis/codegen/Compile.h"
#include "cores/Cores.h"

#include <gtest/gtest.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Target/TargetMachine.h>

namespace loupe::test {

using llvm::StringRef;

/// The extensions of these cores that QEMU 7.2 can't run.
inline constexpr StringRef withinQemu = "-zicond,-zcb,-zfa,-zvbb,-zvkb";

/// Calls the driver, writes what `gp` has moved past to standard output, and exits. `free` does nothing.
inline constexpr StringRef runtime = R"(
  .globl _start, malloc, free, loupe.parameters
  .section .runtime, "ax"
_start:
  lla gp, log
  call loupe.driver
  li a7, 64
  li a0, 1
  lla a1, log
  sub a2, gp, a1
  ecall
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
free:
  ret
  .bss
  .balign 4096
buffers: .zero 0x1000000
heap: .zero 0x1000000
log: .zero 0x10000000
  .data
heap_top: .quad heap
loupe.parameters:
)";

class QemuTest : public testing::Test {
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

  /// It uses up the module.
  static std::string emit(const analysis::cost::CompiledFunction &compiled, llvm::TargetMachine &target,
                          llvm::CodeGenFileType type) {
    llvm::SmallString<0> bytes;
    llvm::raw_svector_ostream stream(bytes);
    llvm::legacy::PassManager passes;
    EXPECT_FALSE(target.addPassesToEmitFile(passes, stream, nullptr, type));
    passes.run(*compiled.module);
    return bytes.str().str();
  }

  void assemble(const std::string &name, StringRef text) const {
    write(name + ".s", text);
    run({"llvm-mc", "-triple=riscv64", "-mattr=+d", "-target-abi=lp64d", "-filetype=obj", path(name + ".s"),
         "-o", path(name + ".o")});
  }

  /// Makes "program" of "kernel.o". Its buffers start in different sets of a cache.
  void link(llvm::ArrayRef<analysis::cost::Parameter> parameters) const {
    std::string assembly = runtime.str();
    for (const analysis::cost::Parameter &parameter : parameters)
      assembly += parameter.isAddress
                      ? llvm::formatv(".quad buffers + {0}\n", parameter.argument * 0x300540).str()
                      : llvm::formatv(".quad {0}\n", parameter.value.value_or(0)).str();
    assemble("runtime", assembly);
    run({"ld.lld", path("runtime.o"), path("kernel.o"), "-o", path("program")});
  }

  /// Gives its standard output.
  std::string emulate(const Core &core, llvm::ArrayRef<std::string> flags = {}) const {
    std::vector<std::string> command = {
        "qemu-riscv64", "-cpu",
        llvm::formatv("rv64,v=true,vext_spec=v1.0,vlen={0},elen=64", core.vectorBits)};
    llvm::append_range(command, flags);
    command.push_back(path("program"));
    return run(command);
  }

  llvm::SmallString<64> folder;
};

} // namespace loupe::test

#include "analysis/benchmark/Link.h"

#include "support/Limits.h"
#include "support/process/RunProgram.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

namespace loupe::analysis {
namespace {

// The build compiles runtime/ for RISC-V, and writes the object's bytes as a list.
const std::initializer_list<uint8_t> runtimeObject = {
#include <analysis/BenchmarkRuntime.inc>
};

llvm::Error lacks(const llvm::Twine &what, llvm::StringRef package) {
  return llvm::createStringError("a benchmark needs " + what +
                                 ", which is not installed; on Debian, install " + package);
}

} // namespace

llvm::Expected<Toolchain> findToolchain(const std::string &root) {
  namespace fs = llvm::sys::fs;
  Toolchain found;
  for (const char *name : {"ld.lld", "ld.lld-22"})
    if (const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name))
      found.linker = *path;
  if (found.linker.empty())
    return lacks("LLVM's linker, ld.lld", "lld-22");
  // Each pair has the folder of a RISC-V host first, and then that of any other.
  for (const char *folder : {"/usr/lib/riscv64-linux-gnu", "/usr/riscv64-linux-gnu/lib"})
    if (fs::exists(root + folder + "/libc.a"))
      found.libc = root + folder;
  if (found.libc.empty())
    return lacks("the C library for RISC-V", "libc6-dev-riscv64-cross");
  for (const char *folder : {"/usr/lib/gcc/riscv64-linux-gnu", "/usr/lib/gcc-cross/riscv64-linux-gnu"}) {
    std::error_code error;
    for (fs::directory_iterator version(root + folder, error), end; !error && version != end;
         version.increment(error))
      if (fs::exists(version->path() + "/libgcc.a") &&
          llvm::StringRef(version->path()).compare_numeric(found.libgcc) > 0)
        found.libgcc = version->path();
  }
  if (found.libgcc.empty())
    return lacks("libgcc for RISC-V", "libgcc-12-dev-riscv64-cross");
  return found;
}

llvm::Expected<std::string> linkBenchmark(llvm::ArrayRef<std::string> objects, const Toolchain &toolchain) {
  // One archive on standard input keeps the objects in order, and leaves no file behind.
  std::vector<llvm::NewArchiveMember> members;
  members.emplace_back(llvm::MemoryBufferRef(llvm::toStringRef(llvm::ArrayRef(runtimeObject)), "runtime.o"));
  for (const std::string &object : objects)
    members.emplace_back(llvm::MemoryBufferRef(object, "code.o"));
  const auto archive = llvm::expectedToOptional(
      llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NoSymtab, llvm::object::Archive::K_GNU,
                                 /*Deterministic=*/true, /*Thin=*/false));
  if (!archive)
    return llvm::createStringError("the benchmark's objects could not be archived");
  const std::string libc = toolchain.libc + "/", libgcc = toolchain.libgcc + "/";
  // clang-format off
  llvm::Expected<ProgramOutput> linked = runProgram(
      {{toolchain.linker, "-static", "--threads=1", "--strip-debug", "--discard-locals", "-o", "-", "-L" + libc, "-L" + libgcc,
        libc + "crt1.o", libc + "crti.o", libgcc + "crtbeginT.o",
        "--whole-archive", "/dev/stdin", "--no-whole-archive", "-lm", "-lgcc", "-lgcc_eh", "-lc",
        libgcc + "crtend.o", libc + "crtn.o"},
       (*archive)->getBuffer(), limits::codeTime, limits::fileBytes});
  // clang-format on
  if (!linked)
    return llvm::createStringError("the linker " + llvm::toString(linked.takeError()));
  if (linked->exitStatus != 0)
    return llvm::createStringError("the benchmark could not be linked: " +
                                   llvm::StringRef(linked->errors).split('\n').first);
  return std::move(linked->output);
}

} // namespace loupe::analysis

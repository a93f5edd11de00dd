// Links the objects of a benchmark with its runtime and the C library.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace loupe::analysis {

struct Toolchain {
  std::string linker;
  /// The folders of the C library, and of the compiler's support library.
  std::string libc;
  std::string libgcc;
};

/// Looks for the libraries under `root`. An error names the Debian package that is missing.
llvm::Expected<Toolchain> findToolchain(const std::string &root = "");

/// Returns the bytes of a static program.
llvm::Expected<std::string> linkBenchmark(llvm::ArrayRef<std::string> objects, const Toolchain &toolchain);

} // namespace loupe::analysis

#include "analysis/benchmark/Link.h"

#include <gmock/gmock.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <fstream>

namespace loupe::analysis {
namespace {

TEST(Toolchain, NamesThePackageThatIsMissing) {
  llvm::SmallString<128> folder;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("toolchain", folder));
  const std::string root(folder);
  const auto add = [&](const std::filesystem::path &file) {
    std::filesystem::create_directories(root / file.parent_path());
    std::ofstream(root / file).put('\n');
  };
  const auto problem = [&] { return llvm::toString(findToolchain(root).takeError()); };
  EXPECT_THAT(problem(), testing::EndsWith("install libc6-dev-riscv64-cross"));
  add("usr/riscv64-linux-gnu/lib/libc.a");
  EXPECT_THAT(problem(), testing::EndsWith("install libgcc-12-dev-riscv64-cross"));
  add("usr/lib/gcc-cross/riscv64-linux-gnu/9/libgcc.a");
  add("usr/lib/gcc-cross/riscv64-linux-gnu/12/libgcc.a");
  EXPECT_THAT(llvm::cantFail(findToolchain(root)).libgcc, testing::EndsWith("/12"));
  std::filesystem::remove_all(root);
}

} // namespace
} // namespace loupe::analysis

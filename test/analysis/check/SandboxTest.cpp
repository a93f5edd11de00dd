// Compiled functions can't name the C library, so these tests put native code in their place.
#include "analysis/check/execute/Sandbox.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>
#include <seccomp.h>

#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

using namespace std::chrono_literals;

namespace loupe::analysis::check {
namespace {

llvm::SmallString<128> folder;
std::string file;
int sharedByFork = 0;

void createFile(void **) { syscall(SYS_openat, AT_FDCWD, file.c_str(), O_CREAT | O_WRONLY, 0600); }

Outcome runNative(EntryPoint entry) {
  return runConfined({.entry = entry, .junk = Junk::High, .processorTime = 10s, .wallTime = 100s});
}

bool isForbidden(EntryPoint entry) {
  const Outcome outcome = runNative(entry);
  return outcome.ending == Ending::Signal && outcome.code == SIGSYS;
}

class Sandbox : public testing::Test {
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("loupe-sandbox", folder));
    file = (folder + "/file").str();
  }
  void TearDown() override { EXPECT_FALSE(llvm::sys::fs::remove_directories(folder)); }
};

TEST_F(Sandbox, KeepsWritesToMemoryInside) {
  EXPECT_EQ(runNative([](void **) { sharedByFork = 1; }).ending, Ending::Finished);
  EXPECT_EQ(sharedByFork, 0);
}

// The first time that glibc shrinks a thread's heap, it tries to open a file in /proc.
TEST_F(Sandbox, LetsAThreadsHeapShrink) {
  std::thread([] {
    [[maybe_unused]] const std::string givesTheThreadAHeap(100, ' ');
    auto fillAndFree = [](void **) { const std::vector<std::string> blocks(100, std::string(50'000, ' ')); };
    EXPECT_EQ(runNative(fillAndFree).ending, Ending::Finished);
  }).join();
}

TEST_F(Sandbox, ForbidsFiles) {
  EXPECT_EQ(runNative(createFile).ending, Ending::Finished);
  EXPECT_FALSE(llvm::sys::fs::exists(file));

  createFile(nullptr);
  ASSERT_TRUE(llvm::sys::fs::exists(file));
  EXPECT_TRUE(isForbidden([](void **) { unlink(file.c_str()); }));
  EXPECT_TRUE(llvm::sys::fs::exists(file));
  EXPECT_TRUE(isForbidden([](void **) { syscall(SYS_write, STDOUT_FILENO, "", 0); }));
  EXPECT_TRUE(isForbidden([](void **) { syscall(SYS_mmap, 0, 1, PROT_READ, MAP_SHARED, STDOUT_FILENO, 0); }));
}

TEST_F(Sandbox, ForbidsSocketsProcessesAndSignals) {
  EXPECT_TRUE(isForbidden([](void **) { socket(AF_UNIX, SOCK_STREAM, 0); }));
  EXPECT_TRUE(isForbidden([](void **) { syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0); }));
  EXPECT_TRUE(isForbidden([](void **) { syscall(SYS_execve, file.c_str(), nullptr, nullptr); }));
  // Signal 0 is delivered to nobody.
  EXPECT_TRUE(isForbidden([](void **) { syscall(SYS_kill, 0, 0); }));
}

TEST_F(Sandbox, ForbidsNewCode) {
  EXPECT_TRUE(
      isForbidden([](void **) { syscall(SYS_mmap, 0, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }));
}

TEST_F(Sandbox, TakesNoEarlyExitForAResult) {
  EXPECT_EQ(runNative([](void **) { _exit(0); }).ending, Ending::Lost);
}

TEST_F(Sandbox, RunsNothingWithoutTheFilter) {
  auto withoutSeccomp = [] {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(seccomp), 0);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(prctl), 0);
    _exit(seccomp_load(filter) == 0 && runNative(createFile).ending == Ending::Unconfined ? 0 : 1);
  };
  EXPECT_EXIT(withoutSeccomp(), testing::ExitedWithCode(0), "");
  EXPECT_FALSE(llvm::sys::fs::exists(file));
}

} // namespace
} // namespace loupe::analysis::check

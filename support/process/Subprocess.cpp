#include "support/process/Subprocess.h"

#include "support/process/ProcessEnd.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Errno.h>

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace loupe {
namespace {

std::vector<char *> neededEnvironment() {
  constexpr std::array needed = {"LD_LIBRARY_PATH", "PATH",         "TMPDIR",
                                 "ASAN_OPTIONS",    "LSAN_OPTIONS", "UBSAN_OPTIONS"};
  std::vector<char *> kept;
  for (char **variable = environ; *variable; ++variable)
    if (llvm::is_contained(needed, llvm::StringRef(*variable).split('=').first))
      kept.push_back(*variable);
  kept.push_back(nullptr);
  return kept;
}

} // namespace

MemoryFile::MemoryFile() : descriptor(memfd_create("mlir-loupe", MFD_CLOEXEC)) {}
MemoryFile::~MemoryFile() { close(descriptor); }

std::string MemoryFile::read() const {
  std::string bytes(std::max<off_t>(0, lseek(descriptor, 0, SEEK_END)), '\0');
  bytes.resize(std::max<ssize_t>(0, pread(descriptor, bytes.data(), bytes.size(), 0)));
  return bytes;
}

std::error_code Subprocess::start(std::vector<std::string> arguments, std::map<int, int> descriptors,
                                  bool ownGroup) {
  descriptors.insert({{STDOUT_FILENO, log.descriptor}, {STDERR_FILENO, log.descriptor}});
  // Our descriptors may have the numbers that the program's are to get, so they are first copied above all of
  // them.
  int spare = 0;
  for (const auto &[theirs, ours] : descriptors) {
    if (ours < 0)
      return std::make_error_code(std::errc::too_many_files_open);
    spare = std::max({spare, theirs + 1, ours + 1});
  }
  fcntl(log.descriptor, F_SETFL, O_APPEND);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto &[index, entry] : llvm::enumerate(descriptors))
    posix_spawn_file_actions_adddup2(&actions, entry.second, spare + static_cast<int>(index));
  for (const auto &[index, entry] : llvm::enumerate(descriptors))
    posix_spawn_file_actions_adddup2(&actions, spare + static_cast<int>(index), entry.first);
  if (!descriptors.contains(STDIN_FILENO))
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, descriptors.rbegin()->first + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, (leadsGroup = ownGroup) ? POSIX_SPAWN_SETPGROUP : 0);

  std::vector<char *> words(arguments.size() + 1);
  llvm::transform(arguments, words.begin(), [](std::string &word) { return word.data(); });
  const int error =
      posix_spawn(&pid, words.front(), &actions, &attributes, words.data(), neededEnvironment().data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  pid = error ? 0 : pid;
  return {error, std::generic_category()};
}

bool Subprocess::waitFor(std::chrono::milliseconds time) {
  using Clock = std::chrono::steady_clock;
  for (const Clock::time_point start = Clock::now(); pid != 0 && Clock::now() - start < time;)
    if (waitpid(pid, &status, WNOHANG) == pid)
      pid = 0;
    else
      std::this_thread::sleep_for(std::chrono::microseconds(500) + (Clock::now() - start) / 100);
  return pid == 0;
}

void Subprocess::kill() {
  if (pid == 0)
    return;
  ::kill(leadsGroup ? -pid : pid, SIGKILL);
  llvm::sys::RetryAfterSignal(-1, ::waitpid, std::exchange(pid, 0), &status, 0);
}

std::string Subprocess::describeEnd() const { return loupe::describeEnd(status, log.descriptor); }

bool isReadableWithin(int descriptor, std::chrono::milliseconds time) {
  pollfd wanted{descriptor, POLLIN, 0};
  return llvm::sys::RetryAfterSignal(-1, ::poll, &wanted, 1, static_cast<int>(time.count())) != 0;
}

} // namespace loupe

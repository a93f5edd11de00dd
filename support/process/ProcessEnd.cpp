#include "support/process/ProcessEnd.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ErrorHandling.h>

#include <array>
#include <cstring>
#include <fstream>
#include <new>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loupe {
namespace {

constexpr int outOfMemoryStatus = 77;

std::string lastLine(int log) {
  std::array<char, 300> tail{};
  const off_t from = std::max<off_t>(0, lseek(log, 0, SEEK_END) - std::ssize(tail));
  const ssize_t size = pread(log, tail.data(), tail.size(), from);
  const llvm::StringRef text = llvm::StringRef(tail.data(), std::max<ssize_t>(size, 0)).trim();
  return text.substr(text.rfind('\n') + 1).str();
}

} // namespace

void limitMemory(int64_t bytes, bool isFinal) {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, pages * getpagesize() + bytes);
  if (isFinal)
    limit.rlim_max = limit.rlim_cur;
  setrlimit(RLIMIT_AS, &limit);
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);

  std::set_new_handler([] { _exit(outOfMemoryStatus); });
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { _exit(outOfMemoryStatus); });
}

std::string describeEnd(int status, int log) {
  if (WIFEXITED(status) && WEXITSTATUS(status) == outOfMemoryStatus)
    return "ran out of memory";
  std::string text = WIFSIGNALED(status) ? std::string("crashed (") + strsignal(WTERMSIG(status)) + ")"
                                         : "exited with status " + std::to_string(WEXITSTATUS(status));
  if (const std::string line = lastLine(log); !line.empty())
    text += ": " + line;
  return text;
}

} // namespace loupe

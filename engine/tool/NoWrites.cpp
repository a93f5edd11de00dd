#include "engine/tool/NoWrites.h"

#include "process/ChildProcess.h"

#include <llvm/Support/Errno.h>
#include <seccomp.h>

#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace loupe::engine {
namespace {

int filterWrites(uint32_t action, llvm::ArrayRef<int> alsoForbidden) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  if (!filter)
    return ENOSYS;
  int error = 0;
  const auto forbid = [&](int call, llvm::ArrayRef<scmp_arg_cmp> conditions = {}) {
    if (error == 0)
      error = -seccomp_rule_add_array(filter, action, call, conditions.size(), conditions.data());
  };
  for (const scmp_datum_t flag : {O_WRONLY, O_RDWR, O_CREAT, O_TRUNC}) {
    forbid(SCMP_SYS(open), {{1, SCMP_CMP_MASKED_EQ, flag, flag}});
    forbid(SCMP_SYS(openat), {{2, SCMP_CMP_MASKED_EQ, flag, flag}});
  }
  for (const int call :
       {SCMP_SYS(creat),    SCMP_SYS(openat2),   SCMP_SYS(truncate), SCMP_SYS(mkdir),
        SCMP_SYS(mkdirat),  SCMP_SYS(mknod),     SCMP_SYS(mknodat),  SCMP_SYS(rename),
        SCMP_SYS(renameat), SCMP_SYS(renameat2), SCMP_SYS(link),     SCMP_SYS(linkat),
        SCMP_SYS(symlink),  SCMP_SYS(symlinkat), SCMP_SYS(unlink),   SCMP_SYS(unlinkat),
        SCMP_SYS(rmdir),    SCMP_SYS(chmod),     SCMP_SYS(fchmodat), SCMP_SYS(io_uring_setup)})
    forbid(call);
  for (const int call : alsoForbidden)
    forbid(call);
  if (error == 0)
    error = -seccomp_load(filter);
  seccomp_release(filter);
  return error;
}

/// What the child leaves for its parent.
struct Findings {
  bool wasStopped = false;
  int filterError = 0;
};

Findings &findings() {
  static void *const shared =
      mmap(nullptr, sizeof(Findings), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return *static_cast<Findings *>(shared);
}

void stop(int) {
  findings().wasStopped = true;
  _exit(1);
}

} // namespace

int forbidWrites() { return filterWrites(SCMP_ACT_ERRNO(EROFS), {}); }

std::optional<std::string> misdeedOf(llvm::function_ref<void()> work) {
  findings() = {};
  std::optional<std::string> end = crashOf([&] {
    std::signal(SIGSYS, stop);
    findings().filterError =
        filterWrites(SCMP_ACT_TRAP, {SCMP_SYS(execve), SCMP_SYS(execveat), SCMP_SYS(fork), SCMP_SYS(vfork)});
    if (findings().filterError == 0)
      work();
  });
  if (findings().filterError != 0)
    return "is refused, as it can't be kept from writing files here: " +
           llvm::sys::StrError(findings().filterError);
  if (findings().wasStopped)
    return "writes files or starts programs, so it is refused in a RUN line; give it with --passes if you "
           "trust it";
  return end;
}

} // namespace loupe::engine

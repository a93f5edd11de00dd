// A seccomp filter belongs to one thread and its children. So the work runs on a thread of its own, in this
// process and on this IR, while the calling thread answers each system call that names a path.
#include "engine/tool/Sandbox.h"

#include "support/Limits.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/thread.h>
#include <seccomp.h>

#include <fcntl.h>
#include <filesystem>
#include <future>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

namespace loupe::engine {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// A system call that names a path. The numbers are indices of its arguments.
struct PathCall {
  int number;
  FileAccess::Kind kind;
  /// A path that is not the first argument follows the descriptor of the folder that it starts from.
  int path = 0;
  /// For the calls that open a file, these flags tell reading from writing.
  int flags = -1;
};

constexpr auto pathCalls = [] {
  using enum FileAccess::Kind;
  return std::to_array<PathCall>(
      {{SCMP_SYS(open), Read, 0, 1},     {SCMP_SYS(openat), Read, 1, 2},  {SCMP_SYS(execve), Execute},
       {SCMP_SYS(execveat), Execute, 1}, {SCMP_SYS(creat), Write},        {SCMP_SYS(truncate), Write},
       {SCMP_SYS(mkdir), Write},         {SCMP_SYS(mkdirat), Write, 1},   {SCMP_SYS(mknod), Write},
       {SCMP_SYS(mknodat), Write, 1},    {SCMP_SYS(rename), Write},       {SCMP_SYS(renameat), Write, 1},
       {SCMP_SYS(renameat2), Write, 1},  {SCMP_SYS(link), Write},         {SCMP_SYS(linkat), Write, 1},
       {SCMP_SYS(symlink), Write},       {SCMP_SYS(symlinkat), Write},    {SCMP_SYS(unlink), Write},
       {SCMP_SYS(unlinkat), Write, 1},   {SCMP_SYS(rmdir), Write},        {SCMP_SYS(chmod), Write},
       {SCMP_SYS(fchmodat), Write, 1},   {SCMP_SYS(chown), Write},        {SCMP_SYS(lchown), Write},
       {SCMP_SYS(fchownat), Write, 1},   {SCMP_SYS(utimensat), Write, 1}, {SCMP_SYS(setxattr), Write},
       {SCMP_SYS(lsetxattr), Write}});
}();

/// Filters the calling thread, and hands over the descriptor on which its calls arrive, or minus an `errno`.
bool loadFilter(std::promise<int> &listener) {
  // libseccomp remembers the descriptor of the last filter, and would ask for no other.
  seccomp_reset(nullptr, SCMP_ACT_ALLOW);
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  int result = filter ? seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1) : -ENOSYS;
  for (const PathCall &call : pathCalls)
    result = result < 0 ? result : seccomp_rule_add(filter, SCMP_ACT_NOTIFY, call.number, 0);
  // These would reach files in other ways. Programs do without them, as older kernels lack them.
  for (const int call : {SCMP_SYS(openat2), SCMP_SYS(open_by_handle_at), SCMP_SYS(io_uring_setup)})
    result = result < 0 ? result : seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), call, 0);
  // The worker's limit on address space is a soft one.
  result = result < 0 ? result
                      : seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(setrlimit), 1,
                                         scmp_arg_cmp{0, SCMP_CMP_MASKED_EQ, UINT32_MAX, RLIMIT_AS});
  result = result < 0 ? result
                      : seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(prlimit64), 2,
                                         scmp_arg_cmp{1, SCMP_CMP_MASKED_EQ, UINT32_MAX, RLIMIT_AS},
                                         scmp_arg_cmp{2, SCMP_CMP_NE, 0});
  result = result < 0 ? result : seccomp_load(filter);
  listener.set_value(result < 0 ? result : seccomp_notify_fd(filter));
  seccomp_release(filter);
  return result >= 0;
}

/// Gives the `errno` that the call fails with, or 0 to let it through. `written` is the path as it was given.
using AccessJudge = llvm::function_ref<int(const FileAccess &access, StringRef written)>;

int judgeCall(const seccomp_notif &request, AccessJudge judge) {
  const PathCall &call = *std::ranges::find(pathCalls, request.data.nr, &PathCall::number);
  std::array<char, 64> memoryFile{};
  std::snprintf(memoryFile.data(), memoryFile.size(), "/proc/%u/mem", request.pid);
  std::array<char, PATH_MAX + 1> bytes{};
  const int memory = open(memoryFile.data(), O_RDONLY | O_CLOEXEC);
  std::ignore = pread(memory, bytes.data(), PATH_MAX, static_cast<off_t>(request.data.args[call.path]));
  close(memory);

  const StringRef written = bytes.data();
  const bool writes = call.flags >= 0 && (request.data.args[call.flags] & (O_ACCMODE | O_CREAT | O_TRUNC));
  // `malloc` probes these with its lock held, so nothing may be allocated before it has its answer.
  if (call.kind == FileAccess::Read && !writes &&
      (written.starts_with("/proc/sys/") || written.starts_with("/sys/")))
    return EACCES;

  const int folder = call.path == 0 ? AT_FDCWD : static_cast<int>(request.data.args[0]);
  std::error_code ignored;
  const fs::path start = fs::read_symlink("/proc/" + std::to_string(request.pid) +
                                              (folder == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(folder)),
                                          ignored);
  return judge({writes ? FileAccess::Write : call.kind, start / written.str()}, written);
}

llvm::Error supervise(llvm::function_ref<void()> work, AccessJudge judge) {
  const auto unavailable = [](int error) {
    return llvm::createStringError(
        "is refused, as it can't be sandboxed on this system (seccomp: " + llvm::sys::StrError(error) + ")");
  };
  const int finished = eventfd(0, EFD_CLOEXEC);
  if (finished < 0)
    return unavailable(errno);
  std::promise<int> promised;
  std::future<int> loaded = promised.get_future();
  llvm::thread sandboxed(std::optional(limits::stackBytes), [&] {
    if (loadFilter(promised))
      work();
    eventfd_write(finished, 1);
  });

  const int listener = loaded.get();
  std::array<pollfd, 2> events = {{{finished, POLLIN, 0}, {listener, POLLIN, 0}}};
  while (poll(events.data(), events.size(), -1) < 0 || events[0].revents == 0) {
    seccomp_notif request{};
    if (!(events[1].revents & POLLIN) || seccomp_notify_receive(listener, &request) != 0)
      continue;
    const int error = judgeCall(request, judge);
    seccomp_notif_resp response{
        .id = request.id, .error = -error, .flags = error ? 0U : unsigned{SECCOMP_USER_NOTIF_FLAG_CONTINUE}};
    seccomp_notify_respond(listener, &response);
  }
  // From here on, the calls of whatever the work left running fail.
  close(listener);
  sandboxed.join();
  close(finished);
  return listener < 0 ? unavailable(-listener) : llvm::Error::success();
}

bool isObjectFile(const std::string &path) {
  llvm::file_magic magic;
  return llvm::sys::fs::is_regular_file(path) && !llvm::identify_magic(path, magic) &&
         magic != llvm::file_magic::unknown;
}

bool isScript(const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path) || isObjectFile(path))
    return false;
  const auto file = llvm::MemoryBuffer::getFile(path);
  return file && (*file)->getBuffer().contains("named_sequence");
}

/// With links resolved, so that a link beside a test leads nowhere else.
bool liesUnder(const fs::path &path, const fs::path &root) {
  std::error_code pathError, rootError;
  const fs::path inner = fs::canonical(path, pathError), outer = fs::canonical(root, rootError);
  return !pathError && !rootError && std::ranges::mismatch(outer, inner).in1 == outer.end();
}

std::string describe(const FileAccess &access, StringRef written) {
  const char *deed = access.kind == FileAccess::Write     ? "writes a file"
                     : access.kind == FileAccess::Execute ? "starts a program"
                     : isObjectFile(access.path) ? "loads a library"
                                                 : "reads a file that is not a script beside the input";
  return (deed + (" (" + written) +
          "), which is refused where a RUN line, a script or a reproducer chooses the passes")
      .str();
}

} // namespace

bool leadsToScript(StringRef path) {
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error))
    if (isScript(entry->path()))
      return true;
  return isScript(path.str());
}

llvm::Error runSandboxed(SandboxPolicy policy, llvm::function_ref<void()> work) {
  std::string refusal;
  const auto judge = [&](const FileAccess &access, StringRef written) {
    if (policy.startup[access]-- > 0 || access.path == "/dev/null")
      return 0;
    if (access.kind == FileAccess::Read) {
      if (llvm::any_of(policy.scriptPaths,
                       [&](const std::string &root) { return liesUnder(access.path, root); }) &&
          (llvm::sys::fs::is_directory(access.path) || isScript(access.path)))
        return 0;
      if (llvm::sys::fs::equivalent(access.path, policy.input) && !isObjectFile(access.path))
        return 0;
      // The pass says itself that a file is missing, and libraries do without what they probe in /proc.
      if (!llvm::sys::fs::exists(access.path) || access.path.starts_with("/proc/"))
        return ENOENT;
    }
    if (refusal.empty())
      refusal = describe(access, written);
    return EACCES;
  };
  if (llvm::Error error = supervise(work, judge))
    return error;
  return refusal.empty() ? llvm::Error::success() : llvm::createStringError(refusal);
}

llvm::Expected<AccessCounts> recordAccesses(llvm::function_ref<void()> work) {
  AccessCounts counts;
  if (llvm::Error error =
          supervise(work, [&](const FileAccess &access, StringRef) { return ++counts[access], 0; }))
    return error;
  return counts;
}

} // namespace loupe::engine

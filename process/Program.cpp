#include "process/Program.h"

#include "process/ProcessEnd.h"
#include "report/Limits.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/FormatVariadic.h>

#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace loupe {
namespace {

/// Unlike a pipe, it neither fills up nor stays open in what the program leaves running.
class MemoryFile {
public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor); }

  std::string read() const {
    std::string bytes(std::max<off_t>(0, lseek(descriptor, 0, SEEK_END)), '\0');
    bytes.resize(std::max<ssize_t>(0, pread(descriptor, bytes.data(), bytes.size(), 0)));
    return bytes;
  }

  const int descriptor = memfd_create("program", MFD_CLOEXEC);
};

[[noreturn]] void become(const ProgramRun &run, llvm::ArrayRef<int> streams, int startError) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 0; number < std::ssize(streams); ++number)
    dup2(streams[number], number);
  close_range(streams.size(), ~0U, CLOSE_RANGE_CLOEXEC);
  const rlimit size{static_cast<rlim_t>(run.outputLimit), static_cast<rlim_t>(run.outputLimit)};
  setrlimit(RLIMIT_FSIZE, &size);
  std::vector<std::string> words = run.arguments;
  std::vector<char *> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execv(arguments.front(), arguments.data());
  const std::string cause = llvm::sys::StrError();
  llvm::raw_fd_ostream(startError, /*shouldClose=*/false) << cause;
  _exit(1);
}

/// Nothing if it had to be killed.
std::optional<int> awaitEnd(pid_t child, std::chrono::seconds limit) {
  using Clock = std::chrono::steady_clock;
  int status = 0;
  for (const Clock::time_point start = Clock::now(); Clock::now() - start < limit;) {
    if (waitpid(child, &status, WNOHANG) == child)
      return status;
    std::this_thread::sleep_for(std::chrono::microseconds(500) + (Clock::now() - start) / 100);
  }
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  return std::nullopt;
}

} // namespace

llvm::Expected<ProgramOutput> runProgram(const ProgramRun &run) {
  const MemoryFile input, output, errors, startError;
  const bool isReady = startError.descriptor >= 0 && pwrite(input.descriptor, run.input.data(),
                                                            run.input.size(), 0) == std::ssize(run.input);
  const pid_t child = isReady ? fork() : -1;
  if (child < 0)
    return llvm::createStringError("could not start: " + llvm::sys::StrError());
  if (child == 0)
    become(run, {input.descriptor, output.descriptor, errors.descriptor}, startError.descriptor);

  const std::optional<int> status = awaitEnd(child, run.timeLimit);
  if (!status)
    return llvm::createStringError(
        llvm::formatv("took longer than its limit of {0} s", run.timeLimit.count()));
  if (const std::string cause = startError.read(); !cause.empty())
    return llvm::createStringError("could not start: " + cause);
  for (const MemoryFile *stream : {&output, &errors})
    if (lseek(stream->descriptor, 0, SEEK_END) >= run.outputLimit)
      return llvm::createStringError(
          llvm::formatv("printed more than its limit of {0} MiB", run.outputLimit / limits::mebibyte));
  if (!WIFEXITED(*status)) {
    // After the first line, LLVM's programs print their stack.
    const std::string log = errors.read();
    const llvm::StringRef first = llvm::StringRef(log).ltrim().split('\n').first.take_front(300);
    return llvm::createStringError(describeEnd(*status, /*log=*/-1) + (first.empty() ? "" : ": ") + first);
  }
  return ProgramOutput{WEXITSTATUS(*status), output.read(), errors.read()};
}

} // namespace loupe

#include "support/process/ChildProcess.h"

#include "support/Limits.h"
#include "support/process/HugePages.h"
#include "support/process/ProcessEnd.h"

#include <llvm/Support/Chrono.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <csignal>
#include <fcntl.h>
#include <list>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loupe {
namespace {

using Clock = std::chrono::steady_clock;

// An answer's last byte, so that a cut answer is never taken for a whole one.
constexpr char valueMark = 'V';
constexpr char errorMark = 'E';

struct Child {
  const ChildJob *job;
  pid_t pid;
  int answerPipe;
  int log;
  Clock::time_point deadline;
  std::string answer;
};

[[noreturn]] void serve(const ChildJob &job, int answerPipe, int log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Only its own descriptors stay open: the worker's socket must close when the worker dies.
  constexpr int answer = 3;
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  dup2(answerPipe, answer);
  closefrom(answer + 1);
  close(STDIN_FILENO);
  open("/dev/null", O_RDONLY);
  limitMemory(job.memoryLimit);

  llvm::Expected<std::string> result = job.work();
  llvm::raw_fd_ostream out(answer, /*shouldClose=*/false);
  if (result)
    out << *result << valueMark;
  else
    out << llvm::toString(result.takeError()) << errorMark;
  out.flush();
  _exit(0);
}

void start(const ChildJob &job, std::list<Child> &running) {
  if (job.forksOften)
    moveHeapToHugePages();
  std::array<int, 2> ends = {-1, -1};
  const int log = memfd_create("log", MFD_CLOEXEC);
  const pid_t pid = log >= 0 && pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  // A new thread allocates from an arena of its own, and so splits few of the huge pages.
  if (pid == 0 && job.forksOften)
    llvm::thread(std::optional(limits::stackBytes), [&] { serve(job, ends[1], log); }).join();
  if (pid == 0)
    serve(job, ends[1], log);
  const std::error_code error = llvm::errnoAsErrorCode();
  close(ends[1]);
  if (pid > 0) {
    running.push_back({&job, pid, ends[0], log, Clock::now() + job.timeLimit});
    return;
  }
  close(ends[0]);
  close(log);
  job.done(llvm::createStringError("could not start a process: " + error.message()));
}

llvm::Expected<std::string> finish(Child &child, const std::string &passedLimit) {
  // A child that closed its pipe has answered or died, so this changes no exit status that counts.
  kill(child.pid, SIGKILL);
  int status = 0;
  waitpid(child.pid, &status, 0);
  const std::string end = describeEnd(status, child.log);
  close(child.answerPipe);
  close(child.log);
  if (!passedLimit.empty())
    return llvm::createStringError(passedLimit);
  if (!WIFEXITED(status) || WEXITSTATUS(status) != 0 || child.answer.empty())
    return llvm::createStringError(end);
  const char mark = child.answer.back();
  child.answer.pop_back();
  if (mark == valueMark)
    return std::move(child.answer);
  return llvm::createStringError(mark == errorMark ? child.answer : end);
}

/// Reads what has arrived. False once the child is done with.
bool advance(Child &child, bool readable) {
  bool ended = false;
  if (readable) {
    std::array<char, 65536> buffer{};
    const ssize_t size = read(child.answerPipe, buffer.data(), buffer.size());
    ended = size == 0 || (size < 0 && errno != EINTR);
    child.answer.append(buffer.data(), std::max<ssize_t>(size, 0));
  }
  std::string passedLimit;
  if (std::ssize(child.answer) > limits::messageBytes)
    passedLimit = "gave an answer past the size limit";
  else if (!ended && Clock::now() >= child.deadline)
    passedLimit = llvm::formatv("took longer than its limit of {0:s}", child.job->timeLimit);
  else if (!ended)
    return true;
  child.job->done(finish(child, passedLimit));
  return false;
}

} // namespace

void runInChildren(llvm::ArrayRef<ChildJob> jobs) {
  const size_t cores = llvm::hardware_concurrency().compute_thread_count();
  std::list<Child> running;
  while (!jobs.empty() || !running.empty()) {
    if (!jobs.empty() && running.size() < cores) {
      start(jobs.consume_front(), running);
      continue;
    }
    std::vector<pollfd> pipes;
    Clock::time_point deadline = Clock::time_point::max();
    for (const Child &child : running) {
      pipes.push_back({child.answerPipe, POLLIN, 0});
      deadline = std::min(deadline, child.deadline);
    }
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    poll(pipes.data(), pipes.size(), static_cast<int>(std::max<int64_t>(0, wait.count())));
    auto pipe = pipes.begin();
    running.remove_if([&](Child &child) { return !advance(child, (pipe++)->revents != 0); });
  }
}

std::optional<std::string> crashOf(llvm::function_ref<void()> work) {
  std::optional<std::string> end;
  runInChildren({{[&] { return work(), std::string(); }, limits::editTime, limits::workerMemory,
                  [&](llvm::Expected<std::string> answer) {
                    if (!answer)
                      end = llvm::toString(answer.takeError());
                  }}});
  return end;
}

} // namespace loupe

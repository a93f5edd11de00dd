#include "support/process/ChildProcess.h"

#include "support/Limits.h"
#include "support/process/ProcessEnd.h"

#include <llvm/Support/Chrono.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Threading.h>

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loupe {
namespace {

using Clock = std::chrono::steady_clock;

/// It goes before an answer, so that a cut answer is never taken for a whole one.
struct AnswerHeader {
  int64_t size;
  int64_t isError;
};

[[noreturn]] void serve(const ChildJob *job, int socket, int log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Only its own descriptors stay open: the worker's socket must close when the worker dies.
  constexpr int parent = 3;
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  dup2(socket, parent);
  closefrom(parent + 1);
  close(STDIN_FILENO);
  open("/dev/null", O_RDONLY);
  limitMemory(job->memoryLimit);

  llvm::raw_fd_ostream out(parent, /*shouldClose=*/false);
  // The next job was made before the fork, so the parent names it by its address.
  do {
    std::string answer;
    llvm::Error error = job->work().moveInto(answer);
    const bool isError = static_cast<bool>(error);
    if (isError)
      answer = llvm::toString(std::move(error));
    const AnswerHeader header{std::ssize(answer), isError};
    out.write(reinterpret_cast<const char *>(&header), sizeof header) << answer;
    out.flush();
  } while (job->sharesChild &&
           recv(parent, static_cast<void *>(&job), sizeof(void *), MSG_WAITALL) == sizeof(void *));
  _exit(0);
}

} // namespace

struct ChildQueue::Child {
  const ChildJob *job;
  /// How many jobs the queue had at the fork.
  size_t knownJobs;
  pid_t pid;
  int socket;
  int log;
  Clock::time_point deadline;
  std::string received;

  /// Returns a clause that says how it ended.
  std::string stop() const {
    // A child that closed its socket has died, so this changes no exit status that counts.
    kill(pid, SIGKILL);
    int status = 0;
    waitpid(pid, &status, 0);
    std::string end = describeEnd(status, log);
    close(socket);
    close(log);
    return end;
  }
};

ChildQueue::ChildQueue() : cores(llvm::hardware_concurrency().compute_thread_count()) {}

ChildQueue::~ChildQueue() {
  for (const Child &child : running)
    child.stop();
}

void ChildQueue::startNext() {
  const ChildJob &job = jobs[next++];
  std::array<int, 2> ends = {-1, -1};
  const int log = memfd_create("log", MFD_CLOEXEC);
  const pid_t pid =
      log >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
  if (pid == 0)
    serve(&job, ends[1], log);
  const std::error_code error = llvm::errnoAsErrorCode();
  close(ends[1]);
  if (pid > 0) {
    running.push_back({&job, jobs.size(), pid, ends[0], log, Clock::now() + job.timeLimit});
    return;
  }
  close(ends[0]);
  close(log);
  job.done(llvm::createStringError("could not start a process: " + error.message()));
}

/// Gives a child that has answered the next job, if both jobs allow that.
bool ChildQueue::reuse(Child &child) {
  const ChildJob *job = next < child.knownJobs ? &jobs[next] : nullptr;
  // A crash is reported with the log's last line, which must not be an earlier job's.
  if (!job || !child.job->sharesChild || !job->sharesChild || lseek(child.log, 0, SEEK_END) != 0 ||
      send(child.socket, static_cast<const void *>(&job), sizeof(void *), MSG_NOSIGNAL) != sizeof(void *))
    return false;
  ++next;
  child.job = job;
  child.deadline = Clock::now() + job->timeLimit;
  return true;
}

/// Reads what has arrived. False once the child is done with.
bool ChildQueue::receive(Child &child, bool readable) {
  const ChildJob &job = *child.job;
  bool ended = false;
  if (readable) {
    std::array<char, 65536> buffer{};
    const ssize_t size = read(child.socket, buffer.data(), buffer.size());
    ended = size == 0 || (size < 0 && errno != EINTR);
    child.received.append(buffer.data(), std::max<ssize_t>(size, 0));
  }
  AnswerHeader header{};
  child.received.copy(reinterpret_cast<char *>(&header), sizeof header);
  if (std::cmp_equal(child.received.size(), sizeof header + header.size)) {
    std::string answer = std::exchange(child.received, {});
    answer.erase(0, sizeof header);
    const bool goesOn = !header.isError && reuse(child);
    if (!goesOn)
      child.stop();
    job.done(header.isError ? llvm::Expected<std::string>(llvm::createStringError(answer))
                            : std::move(answer));
    return goesOn;
  }
  std::string passedLimit;
  if (std::ssize(child.received) > limits::messageBytes)
    passedLimit = "gave an answer past the size limit";
  else if (!ended && Clock::now() >= child.deadline)
    passedLimit = llvm::formatv("took longer than its limit of {0:s}", job.timeLimit);
  else if (!ended)
    return true;
  const std::string end = child.stop();
  job.done(llvm::createStringError(passedLimit.empty() ? end : passedLimit));
  return false;
}

/// Starts what can start, and looks at each child once. Returns whether one of them had sent something.
bool ChildQueue::poll(bool waits) {
  // A child can't finish a long answer while nobody reads it, so that time does not count.
  for (Child &child : running)
    child.deadline += Clock::now() - lastPoll;
  while (next < jobs.size() && running.size() < cores)
    startNext();
  if (running.empty())
    return false;
  std::vector<pollfd> sockets;
  Clock::time_point deadline = Clock::time_point::max();
  for (const Child &child : running) {
    sockets.push_back({child.socket, POLLIN, 0});
    deadline = std::min(deadline, child.deadline);
  }
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  const int ready = ::poll(sockets.data(), sockets.size(),
                           waits ? static_cast<int>(std::max<int64_t>(0, wait.count())) : 0);
  auto socket = sockets.begin();
  running.remove_if([&](Child &child) { return !receive(child, (socket++)->revents != 0); });
  lastPoll = Clock::now();
  return ready > 0;
}

void ChildQueue::advance() {
  while (poll(/*waits=*/false)) {
  }
}

void ChildQueue::finish() {
  while (next < jobs.size() || !running.empty())
    poll(/*waits=*/true);
}

void runInChildren(llvm::ArrayRef<ChildJob> jobs) {
  ChildQueue queue;
  for (const ChildJob &job : jobs)
    queue.add(job);
  queue.finish();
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

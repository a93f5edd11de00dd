#include "client/Client.h"

#include "client/Files.h"
#include "process/Channel.h"
#include "process/Environment.h"
#include "process/ProcessEnd.h"
#include "process/SharedLog.h"
#include "report/Limits.h"
#include "report/Stages.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/FormatVariadic.h>

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loupe {

struct Client::Worker {
  pid_t pid = 0;
  int socket = -1;
  int log = -1;
  std::string startError;
  /// It ended by a fault of its own, and not by a signal from outside.
  bool faulted = false;
  /// Those of its requests so far. A plugin can't be unloaded.
  std::optional<Extensions> extensions;

  Worker() {
    std::string path = programPath("mlir-loupe-worker");
    std::array<int, 2> ends = {-1, -1};
    log = memfd_create("mlir-loupe-worker", MFD_CLOEXEC);
    int error = log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0 ? errno : 0;
    socket = ends[0];
    if (error == 0)
      error = spawn(path, ends[1]);
    close(ends[1]);
    if (error != 0) {
      pid = 0;
      startError = "cannot start " + path + ": " + llvm::sys::StrError(error);
    }
  }

  ~Worker() {
    end();
    close(socket);
    close(log);
  }

  int spawn(std::string &path, int workerEnd) {
    // Above the descriptors that the worker gets, so that it is still there when its turn comes.
    static const int prices = [] {
      const int first = memfd_create("mlir-loupe-prices", MFD_CLOEXEC);
      const int moved = fcntl(first, F_DUPFD_CLOEXEC, sharedLogDescriptor + 1);
      close(first);
      return moved;
    }();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, workerEnd, workerDescriptor);
    posix_spawn_file_actions_adddup2(&actions, prices, sharedLogDescriptor);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, sharedLogDescriptor + 1);
    // In a process group of its own, so that one signal ends it and all that it started.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    std::array<char *, 2> arguments = {path.data(), nullptr};
    const int error =
        posix_spawn(&pid, path.c_str(), &actions, &attributes, arguments.data(), neededEnvironment().data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
  }

  bool speaksWithin(std::chrono::milliseconds time) const {
    pollfd wanted{socket, POLLIN, 0};
    return llvm::sys::RetryAfterSignal(-1, ::poll, &wanted, 1, static_cast<int>(time.count())) != 0;
  }

  /// Says how it ended.
  std::string end() {
    if (pid == 0)
      return startError;
    kill(-pid, SIGKILL);
    int status = 0;
    llvm::sys::RetryAfterSignal(-1, ::waitpid, std::exchange(pid, 0), &status, 0);
    faulted = WIFSIGNALED(status) &&
              llvm::is_contained({SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}, WTERMSIG(status));
    return "the worker " + describeEnd(status, log);
  }

  /// Leaves the last answer in `report`. A message on failure, or nothing if the worker's end tells more.
  std::optional<std::string> converse(const Request &request, const StageHandler &onStage,
                                      std::optional<Report> &report) {
    if (llvm::errorToBool(sendRequest(socket, request)))
      return "";
    // Later stages run in children of the worker, which holds them to their own limits.
    if (!speaksWithin(limits::editTime))
      return llvm::formatv("reading and rewriting took longer than the limit of {0} s",
                           limits::editTime.count());
    while (std::optional<Report> stage = llvm::expectedToOptional(receiveReport(socket))) {
      report = std::move(stage);
      if (report->pending.empty())
        return std::nullopt;
      if (onStage)
        onStage(*report);
    }
    return "";
  }
};

Client::Client() = default;
Client::~Client() = default;

void Client::warmUp() {
  // An idle worker speaks only by dying.
  if (!worker || worker->pid == 0 || worker->speaksWithin({}))
    worker = std::make_unique<Worker>();
  pid = worker->pid;
}

Report Client::ask(const Request &request, const StageHandler &onStage, const std::stop_token &stop) {
  auto refuse = [&](FailureKind kind, std::string message) {
    return Report{
        .file = request.input.name, .cpu = request.cpu, .failure = Failure{kind, std::move(message)}};
  };
  for (const Source &source : {request.input, request.other})
    if (std::ssize(source.bytes) > limits::fileBytes)
      return refuse(FailureKind::Input, llvm::formatv("{0} is larger than the limit of {1} MiB", source.name,
                                                      limits::fileBytes / limits::mebibyte));
  if (stop.stop_requested())
    return refuse(FailureKind::Cancelled, "cancelled");

  if (worker && worker->extensions.value_or(request.extensions) != request.extensions)
    worker.reset();
  warmUp();
  worker->extensions = request.extensions;

  std::optional<Report> report;
  std::optional<std::string> problem = "";
  if (worker->pid != 0) {
    const std::stop_callback interrupt(stop, [group = worker->pid] { kill(-group, SIGKILL); });
    problem = worker->converse(request, onStage, report);
  }
  if (!problem && !stop.stop_requested())
    return std::move(*report);

  const std::string end = worker->end();
  const bool faulted = worker->faulted;
  worker.reset();
  pid = 0;
  const bool stopped = stop.stop_requested();
  if (faulted && !report && !request.wary) {
    Request again = request;
    again.wary = true;
    return ask(again, onStage, stop);
  }
  const std::string reason = stopped ? "cancelled" : problem->empty() ? end : *problem;
  if (!report)
    return refuse(stopped ? FailureKind::Cancelled : FailureKind::Worker, reason);
  for (Stage stage : std::exchange(report->pending, {}))
    explainMissing(*report, stage, reason);
  if (stopped)
    report->failure = Failure{FailureKind::Cancelled, reason};
  return std::move(*report);
}

} // namespace loupe

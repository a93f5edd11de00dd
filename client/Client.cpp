#include "client/Client.h"

#include "client/Files.h"
#include "report/Stages.h"
#include "report/Timings.h"
#include "report/channel/Channel.h"
#include "support/Limits.h"
#include "support/process/Subprocess.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <csignal>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loupe {

static std::string cacheFolder() {
  llvm::SmallString<128> folder;
  // The XDG specification says to ignore a relative path, which would put the cache in the user's project.
  if (!Client::usesDiskCache || !llvm::sys::path::cache_directory(folder) ||
      !llvm::sys::path::is_absolute(folder))
    return "";
  return (folder + "/mlir-loupe/estimates").str();
}

struct Client::Worker : Subprocess {
  int socket = -1;
  std::string startError;
  /// The worker keeps the extensions of its first request, because a plugin can't be unloaded.
  std::optional<Extensions> extensions;

  Worker() {
    const std::string path = programPath("mlir-loupe-worker");
    std::array<int, 2> ends = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    socket = ends[0];
    if (const std::error_code error = start({path, cacheFolder()}, {{workerDescriptor, ends[1]}},
                                            /*ownGroup=*/true))
      startError = "cannot start " + path + ": " + error.message();
    close(ends[1]);
  }

  ~Worker() { close(socket); }

  /// Whether it ended by a fault of its own, and not by a signal from outside.
  bool faulted() const {
    return WIFSIGNALED(status) &&
           llvm::is_contained({SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}, WTERMSIG(status));
  }

  /// Stores the last answer in `report`. On failure, returns a message, which is empty if the worker died.
  std::optional<std::string> converse(const Request &request, const StageHandler &onStage,
                                      const CountHandler &onCount, std::optional<Report> &report) {
    Request sent = request;
    sent.wanted.codeKeys = request.timings || request.wanted.benchmark;
    if (llvm::errorToBool(sendRequest(socket, sent)))
      return "";
    // Later stages run in children of the worker, which holds them to their own limits. So do estimates.
    while (report || isReadableWithin(socket, limits::editTime)) {
      std::optional<Report> stage = llvm::expectedToOptional(receiveReport(socket));
      if (!stage)
        return "";
      if (stage->isOnlyProgress) {
        if (onCount)
          onCount(stage->pending.front(), stage->progress);
        continue;
      }
      report = std::move(stage);
      if (request.timings)
        applyTimings(*report, *request.timings);
      if (report->pending.empty())
        return std::nullopt;
      if (onStage)
        onStage(*report);
    }
    return llvm::formatv("reading and rewriting took longer than the limit of {0} s",
                         limits::editTime.count());
  }
};

Client::Client() = default;
Client::~Client() = default;

void Client::warmUp() {
  // The socket of an idle worker is readable only once that has died.
  if (!worker || worker->pid == 0 || isReadableWithin(worker->socket, {}))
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
    problem = worker->converse(request, onStage, onCount, report);
  }
  if (!problem && !stop.stop_requested())
    return std::move(*report);

  worker->kill();
  const std::string end =
      worker->startError.empty() ? "the worker " + worker->describeEnd() : worker->startError;
  const bool faulted = worker->faulted();
  worker.reset();
  pid = 0;
  const bool stopped = stop.stop_requested();
  if (faulted && !report && !request.isolateCrashes) {
    Request again = request;
    again.isolateCrashes = true;
    return ask(again, onStage, stop);
  }
  const std::string reason = stopped ? "cancelled" : problem->empty() ? end : *problem;
  if (!report)
    return refuse(stopped ? FailureKind::Cancelled : FailureKind::Worker, reason);
  for (Stage stage : std::exchange(report->pending, {}))
    explainMissing(*report, stage, reason);
  if (request.timings)
    applyTimings(*report, *request.timings);
  if (stopped)
    report->failure = Failure{FailureKind::Cancelled, reason};
  return std::move(*report);
}

} // namespace loupe

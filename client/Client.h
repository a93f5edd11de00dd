// Starts the worker, asks it, and starts another when it dies.
#pragma once

#include "report/Report.h"
#include "report/Request.h"

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>

namespace loupe {

/// A client has one worker and asks one request at a time. For concurrency, use a client per thread.
class Client {
public:
  using StageHandler = std::function<void(const Report &)>;
  using CountHandler = std::function<void(Stage, StageProgress)>;

  /// `--no-cache` clears this, before any worker starts.
  static inline bool usesDiskCache = true;

  Client();
  ~Client();

  /// Starts the worker without waiting for it, so that the first request finds it warm.
  void warmUp();

  /// Blocks until the last stage, and returns it. `onStage` gets each earlier one, whole, on this thread.
  /// A crash or a stop gives `Report::failure`, or, once the edit is in, a reason in each missing stage's
  /// field (a stop gives both). A stop kills the worker, so the next request must start another.
  Report ask(const Request &request, const StageHandler &onStage = {}, const std::stop_token &stop = {});

  /// Returns 0 while no worker runs. Any thread may call this.
  int workerPid() const { return pid; }

  /// While `ask` blocks, this is told now and then how many estimates are done.
  CountHandler onCount;

private:
  struct Worker;
  std::unique_ptr<Worker> worker;
  std::atomic<int> pid = 0;
};

} // namespace loupe

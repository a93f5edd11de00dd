// A thread that runs jobs in order. Each child process belongs to one queue, so that none waits for another.
#pragma once

#include "lsp/OpenText.h"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

namespace loupe::lsp {

class JobQueue {
public:
  using Clock = std::chrono::steady_clock;
  /// A stop request asks the job to kill its child process.
  using Job = std::function<void(std::stop_source stop)>;

  JobQueue();
  ~JobQueue() { close(); }

  /// Pass `subject` if the job becomes useless once that version of the text is superseded. It starts
  /// after `delay`, or once another job waits behind it.
  void add(Job job, const OpenTextPtr &subject = nullptr, Clock::duration delay = {});
  /// Stops the running job if it has been on a superseded version for long: it may never end.
  void stopIfStale();
  void waitUntilIdle(Clock::time_point deadline);
  /// Stops the running job, drops the others and ends the thread.
  void close();

private:
  struct Entry {
    Job job;
    std::optional<std::weak_ptr<OpenText>> subject;
    /// The earliest time while it waits, and then the real one.
    Clock::time_point start;
    std::stop_source stop;
  };

  void serve();

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Entry> waiting;
  std::optional<Entry> running;
  bool closed = false;
  std::thread thread;
};

} // namespace loupe::lsp

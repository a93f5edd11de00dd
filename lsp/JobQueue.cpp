#include "lsp/JobQueue.h"

namespace loupe::lsp {
namespace {

/// Finishing a job shorter than this takes less time than restarting its process.
constexpr std::chrono::seconds patienceWithStaleWork{5};

} // namespace

JobQueue::JobQueue() : thread([this] { serve(); }) {}

void JobQueue::add(Job job, const OpenTextPtr &subject, Clock::duration delay) {
  const std::lock_guard lock(mutex);
  if (!closed)
    waiting.push_back({std::move(job), subject ? std::optional(std::weak_ptr(subject)) : std::nullopt,
                       Clock::now() + delay});
  changed.notify_all();
}

void JobQueue::stopIfStale() {
  const std::lock_guard lock(mutex);
  if (!running || !running->subject || Clock::now() - running->start < patienceWithStaleWork)
    return;
  if (const OpenTextPtr subject = running->subject->lock(); !subject || subject->superseded)
    running->stop.request_stop();
}

void JobQueue::waitUntilIdle(Clock::time_point deadline) {
  std::unique_lock lock(mutex);
  changed.wait_until(lock, deadline, [&] { return !running && waiting.empty(); });
}

void JobQueue::close() {
  std::unique_lock lock(mutex);
  closed = true;
  if (running)
    running->stop.request_stop();
  changed.notify_all();
  lock.unlock();
  if (thread.joinable())
    thread.join();
  waiting.clear();
}

void JobQueue::serve() {
  std::unique_lock lock(mutex);
  while (true) {
    changed.wait(lock, [&] { return closed || !waiting.empty(); });
    if (!closed)
      changed.wait_until(lock, Clock::time_point(waiting.front().start),
                         [&] { return closed || waiting.size() > 1; });
    if (closed)
      return;
    Entry entry = std::move(waiting.front());
    waiting.pop_front();
    running = Entry{nullptr, entry.subject, Clock::now(), entry.stop};
    lock.unlock();
    entry.job(entry.stop);
    entry.job = nullptr;
    lock.lock();
    running.reset();
    changed.notify_all();
  }
}

} // namespace loupe::lsp

#include "lsp/JobQueue.h"

namespace loupe::lsp {
namespace {

/// Shorter work is cheaper to finish than a process is to start again.
constexpr std::chrono::seconds patienceWithStaleWork{5};

} // namespace

JobQueue::JobQueue() : thread([this] { serve(); }) {}

void JobQueue::add(Job job, const OpenTextPtr &subject) {
  const std::lock_guard lock(mutex);
  if (!closed)
    waiting.push_back({std::move(job), subject, subject != nullptr});
  changed.notify_all();
}

void JobQueue::stopIfStale() {
  const std::lock_guard lock(mutex);
  if (!running || !running->hasSubject || Clock::now() - running->start < patienceWithStaleWork)
    return;
  if (const OpenTextPtr subject = running->subject.lock(); !subject || subject->superseded)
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
    if (closed)
      return;
    Entry entry = std::move(waiting.front());
    waiting.pop_front();
    running = Running{entry.subject, entry.hasSubject};
    const std::stop_source stop = running->stop;
    lock.unlock();
    entry.job(stop);
    entry.job = nullptr;
    lock.lock();
    running.reset();
    changed.notify_all();
  }
}

} // namespace loupe::lsp

// Runs work that may crash, hang or eat memory in a forked copy of this process.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <string>

namespace loupe {

struct ChildJob {
  /// Runs in the child, which may change any IR, and ends without destructors. Its standard output and
  /// error are kept from ours.
  std::function<llvm::Expected<std::string>()> work;
  std::chrono::milliseconds timeLimit;
  /// Bytes of address space on top of what this process has.
  int64_t memoryLimit = 0;
  /// Runs in this process. An error is the work's own, or a clause such as "crashed (Segmentation fault)".
  std::function<void(llvm::Expected<std::string>)> done;
  /// The work changes nothing that another job can see, so one child may do several such jobs in turn. That
  /// spares each the faults on the pages of LLVM's code. They must have the same memory limit.
  bool sharesChild = false;
};

/// Starts its jobs in order, as many at once as there are cores. No other thread of this process may hold a
/// lock meanwhile, so MLIR contexts must not use threads.
class ChildQueue {
public:
  ChildQueue();
  /// Drops the jobs that are not done.
  ~ChildQueue();

  void add(ChildJob job) { jobs.push_back(std::move(job)); }
  size_t size() const { return jobs.size(); }
  /// Takes the answers that have come and starts the next jobs, without waiting.
  void advance();
  /// Returns when all jobs are done.
  void finish();

private:
  struct Child;

  void startNext();
  bool reuse(Child &child);
  bool receive(Child &child, bool readable);
  bool poll(bool waits);

  size_t cores;
  std::deque<ChildJob> jobs;
  size_t next = 0;
  std::list<Child> running;
  std::chrono::steady_clock::time_point lastPoll;
};

/// Runs the jobs in a queue of their own, and returns when all are done.
void runInChildren(llvm::ArrayRef<ChildJob> jobs);

/// Tries `work` in a child, only to see whether it gets through. If not, a clause that says how it ended.
std::optional<std::string> crashOf(llvm::function_ref<void()> work);

} // namespace loupe

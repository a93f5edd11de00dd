// Runs work that may crash, hang or eat memory in a forked copy of this process.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <chrono>
#include <functional>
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

/// Starts the jobs in order, as many at once as there are cores, and returns when all are done.
/// No other thread of this process may hold a lock meanwhile, so MLIR contexts must not use threads.
void runInChildren(llvm::ArrayRef<ChildJob> jobs);

/// Tries `work` in a child, only to see whether it gets through. If not, a clause that says how it ended.
std::optional<std::string> crashOf(llvm::function_ref<void()> work);

} // namespace loupe

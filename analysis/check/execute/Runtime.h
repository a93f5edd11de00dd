// All that compiled code may call, and the part of a run that happens inside the confined process.
#pragma once

#include "analysis/check/execute/Run.h"
#include "support/Limits.h"

namespace loupe::analysis::check {

/// The only memory that a confined process shares, and its only way to say anything. Each run has its own.
struct Mailbox {
  Ending ending;
  int64_t code;
  int64_t used;
  Observations observations;
  /// For each array its rank, its sizes and its elements.
  std::array<char, limits::checkedBytes> arrays;
};

/// Allocation, math, MLIR's print helpers and `hooks`. Null for any other name.
void *findRuntimeSymbol(llvm::StringRef name);

void useMailbox(Mailbox &mailbox);
/// Safe in a signal handler.
[[noreturn]] void endRun(Ending ending, int64_t code = 0);
[[noreturn]] void performRun(const Run &run);

} // namespace loupe::analysis::check

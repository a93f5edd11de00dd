// The settings that turn estimates into times and set measurements beside them. The editor may change them at
// any time. None of them names a board, because a workspace can set them.
#pragma once

#include "lsp/Protocol.h"
#include "report/Timings.h"

#include <llvm/Support/Chrono.h>

namespace loupe::lsp {

struct CostSettings {
  /// Takes `clock`, `mattr` and `timings`. A setting that is absent stays as it is, and so does a bad one.
  llvm::Error read(const json::Value &settings);
  /// Reads the file of timings again if it has changed. Each change gives its error only once.
  llvm::Error followTimings();

  std::optional<double> clock;
  std::string features;
  std::shared_ptr<const Timings> timings;
  /// It rises with each change, so that caches can tell.
  int revision = 0;

private:
  std::string timingsFile;
  /// The time and the size of the file when it was read.
  std::optional<std::pair<llvm::sys::TimePoint<>, uint64_t>> stamp;
};

} // namespace loupe::lsp

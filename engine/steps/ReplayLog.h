// Turns a pass log into `StepResults`. A dump may hold only one function, so each takes its place in the
// module as the earlier dumps left it.
#pragma once

#include "engine/steps/RunSteps.h"

namespace loupe::engine {

/// By symbol, why the log leaves open what a step did to it. Each is a clause.
using Doubts = std::map<std::string, std::string>;

struct Replay {
  /// Holds the first dump of each function. Its line numbers are the log's.
  FileVersionPtr start;
  /// Of a split file, a step's own versions hold only its part.
  StepResults results;
  /// By `Step::number`.
  std::map<int, Doubts> doubts;
};

/// An unreadable dump gives a warning, and its changes are attributed to the next dump.
llvm::Expected<Replay> replayLog(const std::string &name, std::string_view log,
                                 const FileVersion::Reading &how, std::vector<Diagnostic> &diagnostics);

/// A step that changed none of these functions becomes idle.
void narrow(StepResults &results, const SiteFilter &filter);

} // namespace loupe::engine

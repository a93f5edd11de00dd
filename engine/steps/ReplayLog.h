// Makes a results of a log of passes. A dump may hold one function only, so each is put into the module as
// the dumps before it left that.
#pragma once

#include "engine/steps/RunSteps.h"

namespace loupe::engine {

struct Replay {
  /// The first that the log shows of each function. Its lines are the log's.
  FileVersionPtr start;
  StepResults results;
};

/// A dump that can't be read costs a warning, and its changes count to the next.
llvm::Expected<Replay> replayLog(const std::string &name, std::string_view log,
                                 const FileVersion::Reading &how, std::vector<Diagnostic> &diagnostics);

/// A step that changed none of these functions becomes idle.
void narrow(StepResults &results, const SiteFilter &filter);

} // namespace loupe::engine

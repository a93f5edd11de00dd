// Runs a benchmark on the user's board, through the user's own `ssh`.
#pragma once

#include "report/Report.h"
#include "report/Timings.h"

#include <stop_token>

namespace loupe {

/// It must come from the user's own flag or setting, and never from a file or a workspace.
struct Board {
  /// As `ssh` takes it: `host`, `user@host` or `ssh://user@host:port`.
  std::string destination;
  /// The words before the program on the board. They are split as a shell would, and nothing is expanded.
  std::string prefix;
  /// `ssh` may ask for a password on the terminal.
  bool mayPrompt = false;
};

/// Refuses a destination that `ssh` or a shell could take for anything else.
llvm::Error checkDestination(llvm::StringRef destination);

/// Copies `Report::benchmark` into a temporary folder on the board, runs it, removes the folder, and applies
/// the timings to the report. On failure it returns null, and `Report::benchmarkError` has the cause.
/// `seconds` is the time that the benchmark was told to take.
std::shared_ptr<const Timings> measureOnBoard(Report &report, const Board &board, double seconds,
                                              const std::stop_token &stop = {});

} // namespace loupe

// Runs two compiled sides on input after input, and comes to a verdict.
#pragma once

#include "analysis/check/Inputs.h"
#include "report/Check.h"

namespace loupe::analysis::check {

struct Contestant {
  EntryPoint entry;
  const Guards &guards;
};

struct Trial {
  Contestant before;
  Contestant after;
  const InputSource &inputs;
  llvm::ArrayRef<Output> outputs;
  double tolerance;
  std::chrono::steady_clock::time_point deadline;
};

Check judge(const Trial &trial);

} // namespace loupe::analysis::check

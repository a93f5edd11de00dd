// Lists the machine code with each instruction's cycles, and says what they were spent on.
#pragma once

#include "analysis/cost/pipeline/Timing.h"
#include "analysis/cost/trace/Walk.h"
#include "report/Cost.h"

namespace loupe::analysis::cost {

/// One call of a function. The arrays are indexed like the instructions.
struct TimedCall {
  const MachineCode &code;
  const Walk &path;
  const Timing &timing;
  llvm::ArrayRef<double> executions;
  llvm::ArrayRef<double> waits;
};

/// Fills in `Cost::assembly` and `Cost::loops`. The lines add up to the cost's cycles and to its waits.
void addListing(Cost &cost, const TimedCall &call, const std::map<int, std::string> &remarks);

} // namespace loupe::analysis::cost

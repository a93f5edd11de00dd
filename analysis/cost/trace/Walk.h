// Finds the path that one call takes through the machine code, by following its integer instructions. Data
// is never computed, and trips of a loop that must go alike are skipped, so time does not grow with them.
#pragma once

#include "analysis/codegen/Compile.h"
#include "analysis/cost/memory/Accesses.h"
#include "analysis/cost/riscv/MachineCode.h"
#include "analysis/cost/trace/Trace.h"

#include <set>

namespace loupe::analysis::cost {

struct Walk {
  Trace trace;
  /// The stretch that is the whole call, without the driver.
  int root = 0;
  AccessPattern pattern;
  /// The most that a call to allocate asked for, by the line of its op.
  std::map<int, int64_t> allocatedBytes;

  /// `argumentBit` of each argument that decided a branch.
  uint32_t decidingArguments = 0;
  bool branchedOnData = false;
  /// The first instruction of each loop whose end depends on data.
  std::set<int> loopsOnData;
  bool sampledTrips = false;
  /// Library functions and recursive ones; an indirect call has no name.
  std::set<std::string> uncountedCallees;
};

llvm::Expected<Walk> walk(const MachineCode &code, llvm::ArrayRef<Parameter> parameters);

} // namespace loupe::analysis::cost

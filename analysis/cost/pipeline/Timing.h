// Simulates instructions on a core's scheduling model, with LLVM's MCA.
#pragma once

#include "analysis/cost/pipeline/Excerpt.h"
#include "cores/Cores.h"

#include <set>

namespace loupe::analysis::cost {

struct Timing {
  /// The total cycles of each instruction. A cycle is charged to the oldest unfinished instruction.
  std::vector<double> cycles;
  /// The cycles that each instruction would take if it never waited for another's result.
  std::vector<double> busy;
  /// The vector type that each instruction last ran under, or -1.
  std::vector<int> vectorTypes;
  /// The mnemonics that the core's model lacks. Each is given one cycle.
  std::set<std::string> unmodelled;
};

llvm::Expected<Timing> simulate(llvm::ArrayRef<ExcerptStep> excerpt, const MachineCode &code,
                                const llvm::TargetMachine &target, llvm::ArrayRef<Correction> corrections);

} // namespace loupe::analysis::cost

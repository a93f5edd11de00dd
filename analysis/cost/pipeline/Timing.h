// Simulates instructions on a core's scheduling model, with LLVM's MCA.
#pragma once

#include "analysis/cost/pipeline/Excerpt.h"
#include "cores/Cores.h"

#include <set>

namespace loupe::analysis::cost {

struct Timing {
  /// The total cycles of each instruction. A cycle is charged to the oldest unfinished instruction.
  std::vector<double> cycles;
  /// The mnemonics that the core's model lacks. Each is given one cycle.
  std::set<std::string> unmodelled;
};

llvm::Expected<Timing> simulate(llvm::ArrayRef<ExcerptStep> excerpt, const MachineCode &code,
                                const llvm::TargetMachine &target, llvm::ArrayRef<Correction> corrections);

} // namespace loupe::analysis::cost

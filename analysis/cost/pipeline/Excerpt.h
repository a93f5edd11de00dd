// Picks from a trace the few instructions that must be simulated to know the time of all.
#pragma once

#include "analysis/cost/riscv/MachineCode.h"
#include "analysis/cost/trace/Trace.h"

namespace loupe::analysis::cost {

struct ExcerptStep {
  int instruction = 0;
  int vectorType = -1;
  /// The executions that this one stands for.
  double weight = 1;
};

/// A short trace is taken whole. A long loop gives some trips that fill the pipeline, and some that stand for
/// all the others; a long stretch that comes again is taken once.
std::vector<ExcerptStep> excerptOf(const Trace &trace, int root, const MachineCode &code);

} // namespace loupe::analysis::cost

// Runs two compiled sides on input after input, and comes to a verdict.
#pragma once

#include "analysis/check/CheckSame.h"
#include "analysis/check/execute/HostProgram.h"
#include "analysis/check/inputs/Inputs.h"

namespace loupe::analysis::check {

struct CompiledSide {
  virtual ~CompiledSide() = default;
  /// A variant is compiled when it is first asked for. Null if that fails.
  virtual EntryPoint entry(Variant variant) = 0;

  Guards guards;
  /// From `watchChangedBlocks` and `markParallelLoops`.
  std::vector<Caveat> watchedBlocks;
  std::vector<std::string> parallelLoops;
};

struct DifferentialTest {
  CompiledSide &before;
  CompiledSide &after;
  const InputSource &inputs;
  llvm::ArrayRef<Output> outputs;
  const CheckSettings &settings;
  std::chrono::steady_clock::time_point deadline;
  const std::vector<PlannedRun> plan = inputs.plan();
};

Check runDifferentialTest(const DifferentialTest &test);

} // namespace loupe::analysis::check

// Runs two compiled sides on input after input, and comes to a verdict.
#pragma once

#include "analysis/check/CheckSame.h"
#include "analysis/check/inputs/Inputs.h"
#include "report/Check.h"

namespace loupe::analysis::check {

struct CompiledSide {
  EntryPoint entry;
  const Guards &guards;
  /// With rounding noise. It is compiled when it is first asked for, and null if that fails.
  llvm::function_ref<EntryPoint()> noisyEntry;
};

struct DifferentialTest {
  CompiledSide before;
  CompiledSide after;
  const InputSource &inputs;
  llvm::ArrayRef<Output> outputs;
  const CheckSettings &settings;
  std::chrono::steady_clock::time_point deadline;
};

Check judge(const DifferentialTest &test);

} // namespace loupe::analysis::check

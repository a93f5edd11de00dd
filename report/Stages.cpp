#include "report/Stages.h"

namespace loupe {
namespace {

void explainIn(FunctionReport &function, Stage stage, const std::string &reason) {
  if (stage == Stage::Graphs)
    for (Comparison &comparison : function.comparisons)
      comparison.graphError = reason;
  if (stage == Stage::Cost) {
    function.before.costError = function.after.costError = reason;
    for (Baseline &baseline : function.baselines)
      if (baseline.side)
        baseline.side->costError = reason;
  }
}

} // namespace

void explainMissing(Report &report, Stage stage, const std::string &reason) {
  for (FunctionReport &function : report.functions) {
    explainIn(function, stage, reason);
    if (stage == Stage::Check)
      function.check = {Verdict::Unchecked, reason};
  }
  for (Step &step : report.steps)
    for (FunctionReport &function : step.functions)
      explainIn(function, stage, reason);
}

} // namespace loupe

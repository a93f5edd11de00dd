#include "report/Stages.h"

#include "support/text/ElideData.h"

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

void elideDataIn(SideReport &side) {
  side.costError = elideData(side.costError);
  for (Layer &layer : side.layers)
    layer.error = elideData(layer.error);
}

void elideDataIn(FunctionReport &function) {
  function.check.cause = elideData(function.check.cause);
  for (Caveat &caveat : function.check.caveats)
    caveat.subject = elideData(caveat.subject);
  elideDataIn(function.before);
  elideDataIn(function.after);
  for (Baseline &baseline : function.baselines) {
    baseline.error = elideData(baseline.error);
    if (baseline.side)
      elideDataIn(*baseline.side);
  }
  for (VariantRow &variant : function.variants)
    for (VariantCost &cost : variant.costs)
      cost.error = elideData(cost.error);
}

} // namespace

void elideDataInMessages(Report &report) {
  if (report.failure)
    report.failure->message = elideData(report.failure->message);
  for (Diagnostic &diagnostic : report.diagnostics)
    diagnostic.message = elideData(diagnostic.message);
  for (Site &site : report.sites) {
    if (site.reason)
      site.reason = elideData(*site.reason);
    if (site.loss)
      site.loss->subject = elideData(site.loss->subject);
  }
  for (FunctionReport &function : report.functions)
    elideDataIn(function);
  for (Step &step : report.steps)
    for (FunctionReport &function : step.functions)
      elideDataIn(function);
}

void explainMissing(Report &report, Stage stage, const std::string &reason) {
  if (stage == Stage::Code)
    report.benchmarkError = reason;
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

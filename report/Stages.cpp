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

void rewordIn(SideReport &side, Reworder reword) {
  side.costError = reword(side.costError);
  for (Layer &layer : side.layers)
    layer.error = reword(layer.error);
}

void rewordIn(FunctionReport &function, Reworder reword) {
  function.check.cause = reword(function.check.cause);
  for (Caveat &caveat : function.check.caveats)
    caveat.subject = reword(caveat.subject);
  rewordIn(function.before, reword);
  rewordIn(function.after, reword);
  for (Baseline &baseline : function.baselines) {
    baseline.error = reword(baseline.error);
    if (baseline.side)
      rewordIn(*baseline.side, reword);
  }
  for (VariantRow &variant : function.variants)
    for (VariantCost &cost : variant.costs)
      cost.error = reword(cost.error);
}

} // namespace

void rewordMessages(Report &report, Reworder reword) {
  if (report.failure)
    report.failure->message = reword(report.failure->message);
  for (Diagnostic &diagnostic : report.diagnostics)
    diagnostic.message = reword(diagnostic.message);
  for (Site &site : report.sites) {
    if (site.reason)
      site.reason = reword(*site.reason);
    if (site.loss)
      site.loss->subject = reword(site.loss->subject);
  }
  for (SuggestedStep &suggestion : report.offers)
    if (suggestion.reason)
      suggestion.reason = reword(*suggestion.reason);
  for (FunctionReport &function : report.functions)
    rewordIn(function, reword);
  for (Step &step : report.steps)
    for (FunctionReport &function : step.functions)
      rewordIn(function, reword);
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

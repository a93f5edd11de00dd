// Applies steps to the input, and compares the result with the input, or with what another build makes of it.
#include "engine/cost/DefaultLayoutLoss.h"
#include "engine/document/Bytecode.h"
#include "engine/select/CompareVariants.h"
#include "engine/serve/CodeStage.h"
#include "engine/steps/Plan.h"

namespace loupe::engine {
namespace {

/// Without `--split-input-file`, a RUN line's passes see all parts as one module.
bool joinPartsForRunLine(Job &job) {
  const Request &request = job.request;
  if (!Planner{*job.input, request.folder, job.core}.takesInputWhole(request.steps))
    return true;
  FileVersionPtr whole;
  if (!job.succeeds(FailureKind::Input, FileVersion::read(request.input.name, job.received.input,
                                                          {.context = job.workspace.context(),
                                                           .isolateCrashes = request.isolateCrashes,
                                                           .tool = job.tool,
                                                           .splits = false})
                                            .moveInto(whole)))
    return false;
  const Part &part = *whole->parts().front().part;
  if (part.root && part.skipped.empty()) {
    job.input = whole;
    job.report.diagnostics = whole->diagnostics();
  } else {
    job.report.diagnostics.push_back({Severity::Warning, request.input.name, job.input->lines().range(0, 0),
                                      "the RUN command lacks --split-input-file, but the parts are no valid "
                                      "module together, so each is run by itself"});
  }
  return true;
}

/// Warns of each part on which a pass failed. It is an error if the passes got through no part.
llvm::Error runAndReportFailures(Job &job, const StepList &list, StepResults &results) {
  if (llvm::Error error = job.run(list).moveInto(results))
    return error;
  const bool anyPassed = llvm::any_of(job.input->functions(), [&](const Function &it) {
    return job.filter.admits(it.id) && !results.failures.contains(it.id.part);
  });
  for (const auto &[part, failure] : results.failures) {
    if (!anyPassed && failure.severity == Severity::Error)
      return llvm::createStringError(llvm::formatv("{0}:{1}:{2}: {3}", failure.file, failure.range.line,
                                                   failure.range.column, failure.message));
    job.report.diagnostics.emplace_back(failure).message += "; no pass is applied to this part of the file";
  }
  return llvm::Error::success();
}

/// Notes where the tool's output must not replace the user's text, and makes sure that the tool can read
/// ours.
llvm::Error checkToolOutput(Job &job, const StepResults &results) {
  if (!job.tool || results.edits.empty())
    return llvm::Error::success();
  if (results.isReprinted() || job.input->wasBytecode())
    job.report.textLoss =
        "the output is reprinted by " + job.tool->name + ", without the input's comments, names and layout" +
        (job.filter.functions && results.isReprinted() ? ", and its passes ran on every function" : "");
  const StepResults::AppliedStep &last = results.applied.back();
  return last.isReprinted ? llvm::Error::success() : verifyReadable(*job.tool, *last.output, *job.input);
}

} // namespace

void serveRun(Job &job) {
  const Request &request = job.request;
  Report &report = job.report;
  const auto succeeds = [&](llvm::Error error) {
    return job.succeeds(FailureKind::Transform, std::move(error));
  };
  StepList list, beforeList;
  StepResults results;
  if (!job.openInput(job.tool) || !joinPartsForRunLine(job) || !job.plan(job.tool, list) ||
      (job.beforeTool && (!job.plan(job.beforeTool, beforeList) || !job.select(beforeList))) ||
      !job.select(list) || !succeeds(runAndReportFailures(job, list, results)) ||
      !succeeds(checkToolOutput(job, results)))
    return;
  report.edits = results.edits;

  Subjects subjects;
  if (StepResults before; job.beforeTool) {
    if (!succeeds(runAndReportFailures(job, beforeList, before)))
      return;
    subjects.whole =
        compareBuilds(job.input, before, results, job.filter, withLayersForKeys(request.wanted), report);
    // The sides are not the start and the end of any steps.
    results = {};
  } else {
    report.sites = results.sites;
    std::ranges::stable_sort(report.sites, {}, [](const Site &it) { return it.range.begin; });
    const bool comparesSteps = request.wanted.steps && results.applied.size() > 1;
    Wanted wanted = withLayersForKeys(request.wanted);
    // A single step is shown as the whole run.
    wanted.baselinesOfLargeModels |= request.wanted.steps && !comparesSteps;
    subjects.whole = compareRun(job.input, results, job.filter, wanted, report);
    for (const Step &step : results.idleSteps)
      if (!request.steps.empty() && !list.steps[step.number - 1].alternatives)
        report.idleSteps.push_back(step);
    job.reportSteps(results, job.input.get(), comparesSteps, subjects);
  }
  if (request.wanted.bytecode &&
      !succeeds(encodeBytecode(job.workspace.context(), job.input->name(),
                               applyEdits(job.input->text(), report.edits), request.input.bytes)
                    .moveInto(report.rewrittenBytecode)))
    return;
  finishWithCode(
      job, subjects,
      {.afterCost = [&] { findDefaultLayoutLosses(subjects.whole, results.effects, job.costContext()); },
       .check = [&](const CheckContext &context) { checkResults(subjects.whole, results, context); },
       .variants =
           [&] {
             compareVariants({*job.input, job.input, results.ran, results.effects}, subjects.whole,
                             job.costContext());
           }});
}

} // namespace loupe::engine

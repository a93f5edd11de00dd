// A log of passes, in which each dump that changes something is a step.
#include "engine/serve/CodeStage.h"
#include "engine/steps/ReplayVerdicts.h"

namespace loupe::engine {

void serveReplay(Job &job) {
  const Request &request = job.request;
  Report &report = job.report;
  job.workspace.startAfresh();
  Replay replay;
  if (!job.succeeds(FailureKind::Input,
                    replayLog(request.input.name, *job.received.input,
                              {job.workspace.context(), request.isolateCrashes, job.tool}, report.diagnostics)
                        .moveInto(replay)))
    return;
  job.input = replay.start;
  if (StepList none; !job.select(none))
    return;

  const size_t ofTheLog = report.diagnostics.size();
  Subjects subjects{compareFiles(job.input, replay.results.output, request.selection.function,
                                 withLayersForKeys(request.wanted), report)};
  // The warnings on functions that came and went point into no text of the user's, and the steps say the
  // same.
  report.diagnostics.resize(ofTheLog);
  narrow(replay.results, job.filter);
  report.idleSteps = replay.results.idleSteps;
  job.reportSteps(replay.results, /*origin=*/nullptr, /*compareEach=*/true, subjects);
  // A log has no origins, and few of its layers have names, so they often can't be paired.
  const auto dropGuessedLayers = [](llvm::ArrayRef<ComparedFunction> compared) {
    for (const ComparedFunction &subject : compared)
      if (subject.after.layering && subject.after.layering->isGuessed)
        subject.report->isModel = false;
  };
  dropGuessedLayers(subjects.whole);
  llvm::for_each(subjects.bySteps, dropGuessedLayers);
  finishWithCode(job, subjects, {.check = [&](const CheckContext &context) {
                   checkReplay(subjects.whole, replay.results, subjects.bySteps, context);
                   dropUnfoundedDifferences(subjects.whole, replay, subjects.bySteps, context);
                 }});
}

} // namespace loupe::engine

// Two files against each other.
#include "engine/serve/CodeStage.h"
#include "engine/text/PassLog.h"

namespace loupe::engine {

void serveDiff(Job &job) {
  const Request &request = job.request;
  for (const Source &source : {request.input, request.other})
    if (text::isPassLog(source.bytes)) {
      job.report.failure =
          Failure{FailureKind::Input, source.name + " is a log of passes; use `mlir-loupe replay` on it"};
      return;
    }
  FileVersionPtr other;
  if (!job.openInput(job.beforeTool ? job.beforeTool : job.tool) ||
      !job.succeeds(FailureKind::Input, FileVersion::read(request.other.name, job.received.other,
                                                          {job.workspace.context(), request.isolateCrashes,
                                                           job.tool, job.input.get()})
                                            .moveInto(other)))
    return;
  llvm::append_range(job.report.diagnostics, other->diagnostics());
  if (StepList none; !job.select(none))
    return;
  Subjects subjects{compareFiles(job.input, other, request.selection.function,
                                 withLayersForKeys(request.wanted), job.report)};
  finishWithCode(job, subjects,
                 {.check = [&](const CheckContext &context) { checkResults(subjects.whole, {}, context); }});
}

} // namespace loupe::engine

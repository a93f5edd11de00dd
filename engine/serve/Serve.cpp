#include "analysis/codegen/Target.h"
#include "engine/serve/Job.h"

namespace loupe::engine {

void serve(Workspace &workspace, const ReceivedRequest &received,
           llvm::function_ref<void(const Report &)> answer) {
  const Request &request = received.request;
  Job job{.workspace = workspace,
          .received = received,
          .answer = answer,
          .report = {.file = request.input.name,
                     .otherFile = request.other.name,
                     .isReplay = request.verb == Verb::Replay,
                     .tool = request.tool,
                     .beforeTool = request.beforeTool,
                     .cpu = request.cpu}};
  static const std::map<Verb, void (*)(Job &)> verbs = {{Verb::List, serveList},
                                                        {Verb::Run, serveRun},
                                                        {Verb::Diff, serveDiff},
                                                        {Verb::Profile, serveProfile},
                                                        {Verb::Replay, serveReplay}};
  if (request.verb == Verb::Describe)
    job.report.catalog = describeCatalog();
  else if (job.readOptions() &&
           job.succeeds(FailureKind::Usage, analysis::cost::addFeatures(job.core, request.features)))
    verbs.at(request.verb)(job);
  // A front end may end the worker as soon as it has the answer.
  workspace.costCache.prune();
  job.send();
}

} // namespace loupe::engine

// Each function as it stands, and what the transforms would gain at each site.
#include "engine/select/SelectTransforms.h"
#include "engine/serve/CodeStage.h"

namespace loupe::engine {

void serveProfile(Job &job) {
  StepList list;
  if (!job.openInput(job.tool) || !job.plan(job.tool, list) || !job.select(list))
    return;
  Subjects subjects{profile(job.input, job.filter, job.report)};
  job.report.sites = listSites(*job.input, list.invocations(), job.filter, /*withVariants=*/false);
  // Only an estimate of its output tells whether a transform would help, so a profile makes a run.
  const auto advise = [&] {
    if (const std::optional<StepResults> results = llvm::expectedToOptional(job.run(list)))
      adviseOnSites(job.report.sites, job.input, *results, job.costContext());
  };
  finishWithCode(job, subjects, {.advice = advise});
}

} // namespace loupe::engine

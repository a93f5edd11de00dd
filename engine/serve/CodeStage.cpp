#include "engine/serve/CodeStage.h"

#include "engine/benchmark/BuildBenchmark.h"
#include "engine/cost/EstimateCosts.h"
#include "support/text/ElideData.h"

namespace loupe::engine {

void finishWithCode(Job &job, Subjects &subjects, const VerbStages &stages) {
  const Wanted &wanted = job.request.wanted;
  Report &report = job.report;
  const std::vector<ComparedFunction> &whole = subjects.whole;
  if (wanted.object && whole.size() != 1 && (!whole.empty() || !report.hasErrors())) {
    report.failure = Failure{
        FailureKind::Usage,
        whole.empty() ? "no function changed, so there is no code to write; `profile` writes it as it stands"
                      : "code is written for one function; choose it with --function"};
    return;
  }
  if (wanted.codeKeys)
    addCodeKeys(whole, job.costContext());
  job.finish(subjects, stages);
  if (report.failure || (!wanted.object && !wanted.benchmark))
    return;

  report.pending = {Stage::Code};
  job.send();
  report.pending.clear();
  if (wanted.object &&
      !job.succeeds(
          FailureKind::Transform,
          whole.empty()
              ? llvm::createStringError("no function could be read, so there is no code to write")
              : emitCode(whole.front().after, job.costContext(), job.request.symbol).moveInto(report.object)))
    return;
  if (llvm::Error error =
          wanted.benchmark ? buildBenchmark(whole, job.request, job.costContext()).moveInto(report.benchmark)
                           : llvm::Error::success())
    report.benchmarkError = elideData(llvm::toString(std::move(error)));
}

} // namespace loupe::engine

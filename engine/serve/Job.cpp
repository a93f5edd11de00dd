#include "engine/serve/Job.h"

#include "analysis/layers/LayerWork.h"
#include "engine/compare/DrawGraphs.h"
#include "engine/cost/EstimateCosts.h"
#include "engine/select/SelectTransforms.h"
#include "engine/serve/UnusedPins.h"
#include "engine/steps/PassList.h"
#include "engine/steps/Plan.h"
#include "engine/steps/Schedule.h"
#include "report/RowCycles.h"
#include "report/Stages.h"
#include "support/process/HugePages.h"
#include "support/text/ElideData.h"

namespace loupe::engine {
namespace {

llvm::Error unknownFunction(llvm::StringRef name, llvm::ArrayRef<Function> valid) {
  constexpr size_t shown = 40;
  llvm::SetVector<llvm::StringRef> names;
  for (const Function &item : valid)
    names.insert(item.name);
  return llvm::createStringError(
      "unknown function '" + name +
      "'; valid: " + (names.empty() ? "none" : llvm::join(names.getArrayRef().take_front(shown), ", ")) +
      (names.size() > shown ? ", …" : ""));
}

void copyCyclesToSites(Report &report) {
  std::map<FunctionId, const FunctionReport *> byId;
  for (const FunctionReport &function : report.functions)
    byId[function.id] = &function;
  for (Site &site : report.sites)
    if (const FunctionReport *function = byId[site.functionId];
        site.applies && function && !function->profiled)
      if (const std::optional<int> row = rowAt(function->before.layers, site.range.begin))
        site.cycles = groupCycles(function->before, function->after, *row);
}

void estimateSides(Job &job, llvm::ArrayRef<ComparedFunction *> subjects) {
  // Every step assumes the sizes that were solved on the first version of its function.
  std::map<FunctionId, const FunctionVersion *> originals;
  std::vector<CostQuery> queries;
  std::map<FunctionId, size_t> firstQueries;
  for (ComparedFunction *subject : subjects) {
    FunctionReport &report = *subject->report;
    // A replay's rows follow from each other, so all versions of a function are estimated in one way.
    const auto [first, isFirst] = firstQueries.try_emplace(report.id, queries.size());
    CostQuery &query =
        job.report.isReplay && !isFirst
            ? queries[first->second]
            : queries.emplace_back(originals.try_emplace(report.id, &subject->before).first->second);
    query.withAssembly = job.request.wanted.assembly;
    // Baselines tend to take longest, so they start first.
    for (auto [version, baseline] : llvm::zip_equal(subject->baselines, report.baselines))
      if (baseline.side)
        query.versions.emplace_back(&version, &*baseline.side);
    query.versions.emplace_back(&subject->before, &report.before);
    if (!report.profiled)
      query.versions.emplace_back(&subject->after, &report.after);
  }
  Estimator(job.costContext()).run(queries, [&] {
    copyCyclesToSites(job.report);
    job.send();
  });
  copyCyclesToSites(job.report);
}

} // namespace

bool Job::succeeds(FailureKind kind, llvm::Error error) {
  if (error)
    report.failure = Failure{kind, llvm::toString(std::move(error))};
  return !report.failure;
}

void Job::send() {
  // MLIR's errors may quote a constant.
  rewordMessages(report, elideData);
  answer(report);
}

void Job::sendCount(StageProgress progress) {
  const Stage stage = report.pending.empty() ? Stage::Edit : report.pending.front();
  countThrottle.runIfDue([&] { answer({.pending = {stage}, .progress = progress, .isOnlyProgress = true}); });
}

CostContext Job::costContext() {
  return {workspace.costCache, core, request.arguments, lowering, std::bind_front(&Job::sendCount, this)};
}

bool Job::readOptions() {
  if (!succeeds(FailureKind::Input, workspace.extend(request.extensions)) ||
      !succeeds(FailureKind::Usage, coreNamed(request.cpu).moveInto(core)))
    return false;
  if (llvm::Error error = request.memory ? parseMemory(*request.memory, core.memory).moveInto(core.memory)
                                         : llvm::Error::success())
    return succeeds(FailureKind::Usage, llvm::createStringError("the file of --memory can't be used: " +
                                                                llvm::toString(std::move(error))));
  report.memory = core.memory.source;
  if (request.clock)
    core.megahertz = request.clock;
  report.clock = core.megahertz;
  report.ceilings = analysis::ceilingsOf(core);

  PassList passes;
  if (!request.lowering.empty() &&
      !succeeds(FailureKind::Usage, passesOf(request.lowering, /*tool=*/nullptr).moveInto(passes)))
    return false;
  lowering = std::move(passes.passes);
  // A script of the user's may change, and may load others.
  workspace.costCache.avoidsDisk = !scriptsNamedBy(lowering).empty();
  return succeeds(FailureKind::Input, workspace.tool(request.tool).moveInto(tool)) &&
         succeeds(FailureKind::Input, workspace.tool(request.beforeTool).moveInto(beforeTool));
}

bool Job::openInput(const ToolPtr &reader) {
  if (!succeeds(
          FailureKind::Input,
          workspace.open(request.input.name, received.input, request.isolateCrashes, reader).moveInto(input)))
    return false;
  report.diagnostics = input->diagnostics();
  if (input->wasBytecode())
    report.decodedText = input->text();
  return true;
}

bool Job::plan(const ToolPtr &runner, StepList &list) {
  list.isolateCrashes = request.isolateCrashes;
  const std::vector<StepSpec> specs =
      request.steps.empty() ? plainRun(describeCatalog().transforms) : request.steps;
  const Planner planner{*input, request.folder, core, runner, request.fastMath, request.foldWeights};
  return succeeds(FailureKind::Usage, planner.plan(specs, report.diagnostics).moveInto(list.steps)) &&
         llvm::all_of(list.steps, [&](PlannedStep &step) {
           return step.spec.kind != StepKind::Schedule ||
                  succeeds(FailureKind::Input,
                           readSchedule(step.spec.name, {workspace.context(), request.isolateCrashes, runner})
                               .moveInto(step.schedule));
         });
}

bool Job::select(StepList &list) {
  const std::optional<std::string> &function = request.selection.function;
  if (function && !report.hasErrors() &&
      llvm::none_of(input->functions(), [&](const Function &it) { return isNamed(it, *function); }))
    return succeeds(FailureKind::Usage, unknownFunction(*function, input->functions()));
  filter = resolveSelection(*input, request.selection, list.invocations());
  for (PlannedStep &step : list.steps)
    step.filter = filter;
  return true;
}

llvm::Expected<StepResults> Job::run(const StepList &list) {
  const auto choose = [&](const FileVersionPtr &version, llvm::MutableArrayRef<PlannedStep> steps) {
    selectByEstimate(*input, version, steps, costContext(), request.isolateCrashes);
  };
  return runSteps(*input, input, list, request.choosesByRule ? Chooser() : choose);
}

void Job::reportSteps(const StepResults &results, const FileVersion *origin, bool compareEach,
                      Subjects &subjects) {
  for (const StepResults::AppliedStep &applied : results.applied)
    report.steps.push_back(applied.step);
  if (!compareEach)
    return;
  for (auto [index, applied, step] : llvm::enumerate(results.applied, report.steps)) {
    subjects.bySteps.push_back(compareStep(origin, applied, filter, request.wanted, step.functions));
    for (FunctionReport &each : step.functions)
      each.followsSteps = request.followsSteps || index > 0;
  }
}

void Job::finish(Subjects &subjects, const VerbStages &stages) {
  for (FunctionReport &each : report.functions)
    each.followsSteps = request.followsSteps;
  // An error stops only the function or the part that it is in. But if nothing else gave an answer, it may
  // hide the one that was wanted.
  if (report.hasErrors() && report.functions.empty() && report.edits.empty() &&
      (request.verb != Verb::List || report.sites.empty()))
    report.failure = Failure{FailureKind::Input, "the input has errors"};
  const Wanted &wanted = request.wanted;
  if (report.failure)
    return;

  warnOfUnusedPins(request.arguments, subjects.whole, report);
  auto all = llvm::to_vector(llvm::make_pointer_range(subjects.whole));
  for (std::vector<ComparedFunction> &step : subjects.bySteps)
    llvm::append_range(all, llvm::make_pointer_range(step));
  std::map<Stage, std::function<void()>> work;
  const auto add = [&](Stage stage, bool isWanted, const std::function<void()> &run) {
    if (!isWanted || !run || all.empty())
      return;
    work[stage] = run;
    report.pending.push_back(stage);
    explainMissing(report, stage, "still being computed");
  };
  add(Stage::Graphs, wanted.graphs, [&] { drawGraphs(all, request.openGroups, wanted.steps); });
  add(Stage::Cost, wanted.cost, [&] {
    estimateSides(*this, all);
    if (stages.afterCost)
      stages.afterCost();
  });
  add(Stage::Advice, wanted.cost && wanted.variants && !report.sites.empty(), stages.advice);
  add(Stage::Check, wanted.check && stages.check, [&] {
    // The check forks for each run.
    rejoinHugePages();
    countThrottle = Throttle(/*firstPause=*/{});
    stages.check({request, core, [&](int done, int total) { sendCount({done, total}); }});
  });
  add(Stage::Variants, wanted.variants, stages.variants);
  for (const auto &[stage, run] : work) {
    send();
    run();
    report.pending.erase(report.pending.begin());
  }
}

} // namespace loupe::engine

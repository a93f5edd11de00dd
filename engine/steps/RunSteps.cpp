#include "engine/steps/RunSteps.h"

#include "engine/compare/Changes.h"
#include "engine/compare/ModuleChanges.h"
#include "engine/edit/Revise.h"
#include "engine/steps/MarkRewrite.h"
#include "engine/steps/RestrictToFunctions.h"
#include "engine/steps/Schedule.h"
#include "engine/steps/UnaffectedFunctions.h"
#include "support/Limits.h"
#include "support/process/ChildProcess.h"

#include <llvm/Support/Path.h>
#include <mlir/IR/Matchers.h>

namespace loupe::engine {
namespace {

using mlir::Operation;

void record(Effects &effects, const passes::Transform &transform, const FoundSite &site,
            const passes::Outcome &outcome) {
  effects.sites[&transform].insert(site.origin.begin);
  if (outcome.hasBaselines)
    effects.withBaseline[&transform].insert(site.origin.begin);
  for (const auto &[name, count] : outcome.metrics) {
    assert(llvm::is_contained(transform.metrics, name) && "a transform declares what it counts");
    effects.metrics[name].before += count.before;
    effects.metrics[name].after += count.after;
  }
}

bool definesResource(const FileVersion &input, int part, llvm::StringRef key) {
  return llvm::StringRef(input.parts()[part].span.of(input.text())).contains(key.str() + ":");
}

/// Those that have data, by name.
std::vector<mlir::DenseResourceElementsAttr> resourcesOf(const llvm::DenseSet<Operation *> &ops) {
  std::vector<mlir::DenseResourceElementsAttr> resources;
  for (Operation *op : ops)
    if (mlir::DenseResourceElementsAttr resource;
        mlir::matchPattern(op, mlir::m_Constant(&resource)) && resource.getRawHandle().getBlob())
      resources.push_back(resource);
  std::ranges::sort(resources, {},
                    [](mlir::DenseResourceElementsAttr it) { return it.getRawHandle().getKey(); });
  return resources;
}

class StepRunner {
public:
  StepRunner(const FileVersion &input, const FileVersionPtr &start, const StepList &list, Chooser choose)
      : input(input), start(start), choose(choose),
        results{.ran = list, .output = start, .unaffected = unaffectedFunctions(*start, list.steps)} {}

  /// Stops after a pass that fails on a part.
  llvm::Expected<StepResults> run() {
    for (auto [index, step] : llvm::enumerate(results.ran.steps)) {
      if (step.spec.kind == StepKind::Transform && !step.choices)
        settle(firstAlternativesOf(llvm::MutableArrayRef(results.ran.steps).drop_front(index)));
      StepResults::AppliedStep applied{
          .step = {.spec = spell(step.spec), .kind = step.spec.kind, .number = step.number},
          .input = results.output};
      if (llvm::Error error = step.spec.kind == StepKind::Transform ? applyTransform(step, applied)
                                                                    : applyPass(step, applied))
        return error;
      if (!results.failures.empty())
        break;
      applied.alone = {{step}, results.ran.failedParts, results.ran.isolateCrashes};
      applied.output = results.output;
      if (applied.output == applied.input)
        results.idleSteps.push_back(std::move(applied.step));
      else
        results.applied.push_back(std::move(applied));
    }
    return std::move(results);
  }

private:
  void settle(llvm::MutableArrayRef<PlannedStep> steps) {
    for (PlannedStep &step : steps) {
      step.choices.emplace();
      if (const std::optional<int64_t> offset = std::exchange(step.spec.site, std::nullopt)) {
        std::set<int64_t> origins;
        for (const FoundSite &site : findSites(*results.output, *step.invocation.transform, step.filter))
          if (results.output->rangeOf(site.op)->begin == *offset)
            origins.insert(site.origin.begin);
        step.filter.origins = std::move(origins);
      }
    }
    if (choose && (steps.front().alternatives || steps.front().invocation.transform->estimatesAuto))
      choose(results.output, steps);
  }

  llvm::Error applyTransform(const PlannedStep &step, StepResults::AppliedStep &applied) {
    const passes::Transform &transform = *step.invocation.transform;
    applied.step.title = transform.title;
    const std::vector<FoundSite> sites = findSites(*applied.input, transform, step.filter);
    const auto rewrite = [&]() -> llvm::Error {
      Drafts drafts;
      passes::Memo memo;
      for (const FoundSite &site : sites)
        if (llvm::Error error = applyAt(site, step, memo, drafts, applied))
          return error;
      return advance(applied, drafts);
    };
    if (results.ran.isolateCrashes)
      if (const std::optional<std::string> end = crashOf([&] { llvm::consumeError(rewrite()); }))
        return llvm::createStringError(input.name() + ": " + applied.step.spec + " " + *end);
    return rewrite();
  }

  llvm::Error applyAt(const FoundSite &found, const PlannedStep &step, passes::Memo &memo, Drafts &drafts,
                      StepResults::AppliedStep &applied) {
    const auto chosen = step.choices->find(found.origin.begin);
    const SiteChoice choice = chosen == step.choices->end() ? SiteChoice() : chosen->second;
    passes::Invocation invocation = withOptions(step.invocation, choice.options);
    if (choice.isAdvice)
      invocation.settings.purpose = passes::Purpose::Advice;
    const passes::Transform &transform = *invocation.transform;
    const FunctionId &id = found.function->id;
    Operation *op = drafts.contains(id.part) ? drafts[id.part]->copyOf(found.op) : found.op;
    // If the op is gone, the rewrite of another site erased it.
    passes::Refusal refusal = op ? transform.match(op, invocation.settings, memo) : std::nullopt;
    const std::optional<Loss> loss = op && !refusal ? choice.loss : std::nullopt;
    if (op && !refusal)
      refusal = step.alternatives && chosen == step.choices->end() && transform.advise
                    ? transform.advise(op, invocation.settings)
                    : choice.refusal;
    if (op && !refusal && !loss && step.lacksFastMath)
      refusal = "it approximates, so it needs --fast-math";
    Site &site = results.sites.emplace_back(describeSite(input, *applied.input, found, transform, refusal));
    site.applies &= !loss;
    site.loss = loss;
    site.cycles = choice.cycles;
    site.needsFastMath = choice.needsFastMath;
    site.cyclesWithFoldedWeights = choice.cyclesWithFoldedWeights;
    if (refusal && !choice.refusal)
      results.effects[id].refusals.try_emplace(&transform, *refusal);
    if (!site.applies || !op)
      return llvm::Error::success();

    std::unique_ptr<Draft> &draft = drafts[id.part];
    if (!draft)
      draft = startDraft(*applied.input, id.part);
    op = draft->copyOf(found.op);
    assert(op && "a function with a site is not set aside");
    mlir::IRRewriter rewriter(op, draft.get());
    draft->inserted.clear();
    draft->erased.clear();
    resumeResources(*op->getContext(), draft->part);
    llvm::Expected<passes::Outcome> outcome = transform.apply(rewriter, op, invocation.settings, memo);
    if (!outcome || std::ssize(draft->inserted) > limits::addedOpsPerSite) {
      const std::string cause =
          outcome ? llvm::formatv("it adds more than the limit of {0:N} ops", limits::addedOpsPerSite)
                  : llvm::toString(outcome.takeError());
      return llvm::createStringError(llvm::formatv("{0}:{1}:{2}: {3} failed: {4}", input.name(), site.line,
                                                   site.range.column, transform.name, cause));
    }
    markRewrite(*draft, *applied.input, found.op);
    for (const mlir::DenseResourceElementsAttr resource : resourcesOf(draft->inserted))
      if (const llvm::StringRef key = resource.getRawHandle().getKey();
          !definesResource(input, id.part, key) && newResources.emplace(id.part, key).second)
        draft->newResources.push_back(resource);
    record(results.effects[id], transform, found, *outcome);
    record(applied.effects[id], transform, found, *outcome);
    applied.step.rewrites.push_back({site.function, site.line, site.op, outcome->sentences, id});
    return llvm::Error::success();
  }

  std::unique_ptr<Draft> startDraft(const FileVersion &version, int part) const {
    llvm::DenseSet<Operation *> setAside;
    for (auto id = results.unaffected.lower_bound({part}); id != results.unaffected.end() && id->part == part;
         ++id)
      if (const Function *function = version.function(*id))
        setAside.insert(function->op);
    return std::make_unique<Draft>(*version.parts()[part].part, std::move(setAside));
  }

  llvm::Error applyPass(const PlannedStep &step, StepResults::AppliedStep &applied) {
    applied.step.title = step.schedule
                             ? "Apply the schedule " + llvm::sys::path::filename(step.spec.name).str()
                             : "Run " + step.spec.name;
    std::map<int, std::vector<Operation *>> selected;
    for (const Function &function : applied.input->functions())
      if (Operation *written = applied.input->writtenOp(function.op);
          written && step.filter.admits(function.id))
        selected[function.id.part].push_back(written);
    std::set<int> parts;
    for (int part = 0; part < std::ssize(applied.input->parts()); ++part)
      if (applied.input->parts()[part].part->root && !results.ran.failedParts.contains(part) &&
          (!step.filter.functions || selected.contains(part)))
        parts.insert(part);

    if (llvm::Error error =
            step.pass.tool ? reprint(step, applied, parts) : edit(step, applied, parts, selected))
      return error;
    if (results.failures.empty())
      notePassed(step, applied);
    return llvm::Error::success();
  }

  llvm::Error edit(const PlannedStep &step, const StepResults::AppliedStep &applied,
                   const std::set<int> &parts, std::map<int, std::vector<Operation *>> &selected) {
    Drafts drafts;
    for (const int part : parts) {
      Draft &draft = *(drafts[part] = std::make_unique<Draft>(*applied.input->parts()[part].part));
      if (const std::optional<PassFailure> failure = tryPass(draft, step, libraries[part]))
        noteFailure(part, step.spec.name, *failure);
      else if (step.filter.functions)
        restrictToFunctions(draft, selected[part]);
    }
    llvm::Error error = results.failures.empty() ? advance(applied, drafts) : llvm::Error::success();
    if (error && step.filter.functions)
      return llvm::createStringError(llvm::toString(std::move(error)) +
                                     "; the pass may need to change more than --function allows");
    return error;
  }

  llvm::Error reprint(const PlannedStep &step, StepResults::AppliedStep &applied,
                      const std::set<int> &parts) {
    llvm::Expected<Reprint> result =
        runToolPass(step.pass, applied.input, applyEdits(start->text(), results.edits), parts,
                    results.ran.isolateCrashes);
    if (!result)
      return llvm::createStringError(input.name() + ": " + applied.step.spec + ": " +
                                     llvm::toString(result.takeError()));
    for (const auto &[part, failure] : result->failures)
      noteFailure(part, step.spec.name, failure);
    applied.isReprinted = result->document != applied.input;
    if (applied.isReprinted)
      results.edits = {{0, std::ssize(start->text()), std::string(result->document->text())}};
    results.output = result->document;
    return llvm::Error::success();
  }

  void notePassed(const PlannedStep &step, StepResults::AppliedStep &applied) {
    const std::vector<FunctionPair> pairs = pairVersions(*applied.input, *results.output);
    const Changes changes(*applied.input, *results.output, pairs,
                          applied.isReprinted ? Sameness::OfIr : Sameness::OfText);
    for (const auto &[function, twin] : pairs) {
      if (!function || !step.filter.admits(function->id) || (twin && !changes.isEdited({function, twin})))
        continue;
      applied.step.rewrites.push_back(
          {function->name,
           input.lines().lineAt(applied.input->originOf(function->op).value_or(0)),
           applied.input->spellingOf(function->op).str(),
           {(step.schedule ? "The schedule " : "The pass ") + step.spec.name +
            (twin ? " rewrote ops of" : " removed") + " this function."},
           function->id});
    }
    if (!step.filter.functions)
      for (const PlacedModuleChange &change : changesOutsideFunctions(*applied.input, *results.output))
        applied.step.rewrites.push_back(change.asRewrite(input.lines().lineAt(change.origin.value_or(0))));
  }

  std::optional<PassFailure> tryPass(Draft &draft, const PlannedStep &step, TransformLibrary &library) const {
    // A pass sees a skipped function as a declaration, and might drop or rewrite it.
    if (!draft.part.skipped.empty())
      return PassFailure{"a pass needs the whole module, and a function in it can't be read"};
    const auto run = [&] {
      return step.schedule ? runSchedule(draft, *step.schedule, *step.pass.sandbox)
                           : runPass(draft, step.spec.name, step.pass.sandbox, library);
    };
    if (const std::optional<std::string> end =
            results.ran.isolateCrashes ? crashOf([&] { run(); }) : std::nullopt)
      return PassFailure{(step.schedule ? "the schedule " : "the pass ") + *end};
    return run();
  }

  void noteFailure(int part, const std::string &pass, const PassFailure &failure) {
    const Span whole = input.parts()[part].span;
    const int64_t begin =
        (failure.original ? results.output->originOf(failure.original) : std::nullopt).value_or(whole.begin);
    results.failures[part] = {expectsError(whole.of(input.text())) ? Severity::Warning : Severity::Error,
                              input.name(), input.lines().range(begin, begin), pass + ": " + failure.message};
  }

  llvm::Error advance(const StepResults::AppliedStep &applied, const Drafts &drafts) {
    llvm::Expected<Revision> revision = revise(results.output, drafts);
    if (!revision)
      return llvm::createStringError(input.name() + ": " + applied.step.spec + ": " +
                                     llvm::toString(revision.takeError()));
    if (!revision->edits.empty())
      results.edits = composeEdits(results.edits, results.output->text(), revision->edits);
    results.output = revision->document;
    return llvm::Error::success();
  }

  const FileVersion &input;
  FileVersionPtr start;
  Chooser choose;
  StepResults results;
  std::set<std::pair<int, llvm::StringRef>> newResources;
  std::map<int, TransformLibrary> libraries;
};

} // namespace

llvm::MutableArrayRef<PlannedStep> firstAlternativesOf(llvm::MutableArrayRef<PlannedStep> steps) {
  const auto alternatives = steps.front().alternatives;
  return steps.take_front(
      alternatives
          ? steps.take_while([&](const PlannedStep &it) { return it.alternatives == alternatives; }).size()
          : 1);
}

llvm::Expected<StepResults> runSteps(const FileVersion &input, const FileVersionPtr &start, StepList list,
                                     Chooser choose) {
  // Half a pipeline is not what was asked for. So once a pass fails on a part, all starts again without that
  // part.
  for (std::map<int, Diagnostic> failures;;) {
    llvm::Expected<StepResults> results = StepRunner(input, start, list, choose).run();
    if (!results)
      return results;
    if (results->failures.empty()) {
      results->failures = std::move(failures);
      if (spellsTheSame(start->text(), results->edits))
        results->edits.clear();
      return results;
    }
    for (const auto &[part, failure] : results->failures)
      list.failedParts.insert(part);
    failures.merge(results->failures);
  }
}

} // namespace loupe::engine

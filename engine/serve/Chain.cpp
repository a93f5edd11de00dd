#include "engine/serve/Chain.h"

#include "engine/edit/Revise.h"
#include "engine/serve/Bystanders.h"
#include "engine/serve/Changes.h"
#include "engine/serve/Confine.h"
#include "engine/steps/Schedule.h"
#include "process/ChildProcess.h"
#include "report/Limits.h"

namespace loupe::engine {
namespace {

using mlir::Operation;

void record(Effects &effects, const passes::Transform &transform, const FoundSite &site,
            const passes::Outcome &outcome) {
  effects.tolerance = std::max(effects.tolerance, outcome.tolerance);
  effects.mayRound |= outcome.tolerance > 0;
  effects.sites[&transform].insert(site.origin.begin);
  if (outcome.hasRivals)
    effects.rivalled[&transform].insert(site.origin.begin);
  for (const auto &[name, count] : outcome.metrics) {
    assert(llvm::is_contained(transform.metrics, name) && "a transform declares what it counts");
    effects.metrics[name].before += count.before;
    effects.metrics[name].after += count.after;
  }
}

bool definesResource(const FileVersion &input, int part, llvm::StringRef key) {
  return llvm::StringRef(input.parts()[part].span.of(input.text())).contains(key.str() + ":");
}

class ChainRunner {
public:
  ChainRunner(const FileVersion &input, const FileVersionPtr &start, const StepList &list, Chooser choose)
      : input(input), start(start), choose(choose),
        chain{.ran = list, .output = start, .bystanders = bystandersOf(*start, list.steps)} {}

  /// Stops after a pass that fails on a part.
  llvm::Expected<Chain> run() {
    for (auto [index, step] : llvm::enumerate(chain.ran.steps)) {
      if (step.spec.kind == StepKind::Transform && !step.choices)
        settle(firstContestOf(llvm::MutableArrayRef(chain.ran.steps).drop_front(index)));
      Chain::Link link{.step = {.spec = spell(step.spec), .kind = step.spec.kind, .number = step.number},
                       .input = chain.output};
      if (llvm::Error error =
              step.spec.kind == StepKind::Transform ? applyTransform(step, link) : applyPass(step, link))
        return error;
      if (!chain.failures.empty())
        break;
      link.alone = {{step}, chain.ran.failedParts, chain.ran.wary};
      link.output = chain.output;
      if (link.output == link.input)
        chain.idleSteps.push_back(std::move(link.step));
      else
        chain.links.push_back(std::move(link));
    }
    return std::move(chain);
  }

private:
  void settle(llvm::MutableArrayRef<PlannedStep> steps) {
    for (PlannedStep &step : steps) {
      step.choices.emplace();
      if (const std::optional<int64_t> offset = std::exchange(step.spec.site, std::nullopt)) {
        std::set<int64_t> origins;
        for (const FoundSite &site : findSites(*chain.output, *step.invocation.transform, step.filter))
          if (chain.output->rangeOf(site.op)->begin == *offset)
            origins.insert(site.origin.begin);
        step.filter.origins = std::move(origins);
      }
    }
    if (choose && (steps.front().contest || steps.front().invocation.transform->estimatesAuto))
      choose(chain.output, steps);
  }

  llvm::Error applyTransform(const PlannedStep &step, Chain::Link &link) {
    const passes::Transform &transform = *step.invocation.transform;
    link.step.title = transform.title;
    const std::vector<FoundSite> sites = findSites(*link.input, transform, step.filter);
    llvm::append_range(chain.sites, tosaSites(input, *link.input, transform, step.filter));
    const auto rewrite = [&]() -> llvm::Error {
      Drafts drafts;
      passes::Memo memo;
      for (const FoundSite &site : sites)
        if (llvm::Error error = applyAt(site, step, memo, drafts, link))
          return error;
      return advance(link, drafts);
    };
    if (chain.ran.wary)
      if (const std::optional<std::string> end = crashOf([&] { llvm::consumeError(rewrite()); }))
        return llvm::createStringError(input.name() + ": " + link.step.spec + " " + *end);
    return rewrite();
  }

  llvm::Error applyAt(const FoundSite &found, const PlannedStep &step, passes::Memo &memo, Drafts &drafts,
                      Chain::Link &link) {
    const auto chosen = step.choices->find(found.origin.begin);
    const SiteChoice choice = chosen == step.choices->end() ? SiteChoice() : chosen->second;
    const passes::Invocation invocation = withOptions(step.invocation, choice.options);
    const passes::Transform &transform = *invocation.transform;
    const FunctionId &id = found.function->id;
    Operation *op = drafts.contains(id.part) ? drafts[id.part]->copyOf(found.op) : found.op;
    // With no op left, the rewrite of another site took this one along.
    passes::Refusal refusal = op ? transform.match(op, invocation.settings, memo) : std::nullopt;
    if (op && !refusal)
      refusal = step.contest && chosen == step.choices->end() && transform.advise
                    ? transform.advise(op, invocation.settings)
                    : choice.refusal;
    if (op && !refusal && step.lacksFastMath)
      refusal = fastMathRefusal;
    Site &site = chain.sites.emplace_back(describeSite(input, *link.input, found, transform, refusal));
    site.cycles = choice.cycles;
    site.needsFastMath = choice.needsFastMath;
    if (refusal && !choice.refusal)
      chain.effects[id].refusals.try_emplace(&transform, *refusal);
    if (refusal || !op)
      return llvm::Error::success();

    std::unique_ptr<Draft> &draft = drafts[id.part];
    if (!draft)
      draft = startDraft(*link.input, id.part);
    op = draft->copyOf(found.op);
    assert(op && "a function with a site is no bystander");
    mlir::IRRewriter rewriter(op, draft.get());
    draft->inserted = 0;
    resumeResources(*op->getContext(), draft->part);
    llvm::Expected<passes::Outcome> outcome = transform.apply(rewriter, op, invocation.settings, memo);
    if (!outcome || draft->inserted > limits::addedOpsPerSite) {
      const std::string cause =
          outcome ? llvm::formatv("it adds more than the limit of {0:N} ops", limits::addedOpsPerSite)
                  : llvm::toString(outcome.takeError());
      return llvm::createStringError(llvm::formatv("{0}:{1}:{2}: {3} failed: {4}", input.name(), site.line,
                                                   site.range.column, transform.name, cause));
    }
    for (const mlir::DenseResourceElementsAttr resource : outcome->resources)
      if (const llvm::StringRef key = resource.getRawHandle().getKey();
          !definesResource(input, id.part, key) && newResources.emplace(id.part, key).second)
        draft->newResources.push_back(resource);
    record(chain.effects[id], transform, found, *outcome);
    record(link.effects[id], transform, found, *outcome);
    link.step.rewrites.push_back({site.function, site.line, site.op, outcome->sentences, id});
    return llvm::Error::success();
  }

  std::unique_ptr<Draft> startDraft(const FileVersion &version, int part) const {
    llvm::DenseSet<Operation *> setAside;
    for (auto id = chain.bystanders.lower_bound({part}); id != chain.bystanders.end() && id->part == part;
         ++id)
      if (const Function *function = version.function(*id))
        setAside.insert(function->op);
    return std::make_unique<Draft>(*version.parts()[part].part, std::move(setAside));
  }

  llvm::Error applyPass(const PlannedStep &step, Chain::Link &link) {
    link.step.title = (step.schedule ? "Apply the schedule " : "Run ") + step.spec.name;
    std::map<int, std::vector<Operation *>> selected;
    for (const Function &function : link.input->functions())
      if (Operation *written = link.input->writtenOp(function.op); written && step.filter.admits(function.id))
        selected[function.id.part].push_back(written);
    std::set<int> parts;
    for (int part = 0; part < std::ssize(link.input->parts()); ++part)
      if (link.input->parts()[part].part->root && !chain.ran.failedParts.contains(part) &&
          (!step.filter.functions || selected.contains(part)))
        parts.insert(part);

    if (llvm::Error error = step.pass.tool ? reprint(step, link, parts) : edit(step, link, parts, selected))
      return error;
    if (chain.failures.empty())
      notePassed(step, link);
    return llvm::Error::success();
  }

  llvm::Error edit(const PlannedStep &step, const Chain::Link &link, const std::set<int> &parts,
                   std::map<int, std::vector<Operation *>> &selected) {
    Drafts drafts;
    for (const int part : parts) {
      Draft &draft = *(drafts[part] = std::make_unique<Draft>(*link.input->parts()[part].part));
      if (const std::optional<PassFailure> failure = tryPass(draft, step, libraries[part]))
        noteFailure(part, step.spec.name, *failure);
      else if (step.filter.functions)
        confineTo(draft, selected[part]);
    }
    llvm::Error error = chain.failures.empty() ? advance(link, drafts) : llvm::Error::success();
    if (error && step.filter.functions)
      return llvm::createStringError(llvm::toString(std::move(error)) +
                                     "; the pass may need to change more than --function allows");
    return error;
  }

  llvm::Error reprint(const PlannedStep &step, Chain::Link &link, const std::set<int> &parts) {
    llvm::Expected<Reprint> result =
        runToolPass(step.pass, link.input, applyEdits(start->text(), chain.edits), parts, chain.ran.wary);
    if (!result)
      return llvm::createStringError(input.name() + ": " + link.step.spec + ": " +
                                     llvm::toString(result.takeError()));
    for (const auto &[part, failure] : result->failures)
      noteFailure(part, step.spec.name, failure);
    link.isReprinted = result->document != link.input;
    if (link.isReprinted)
      chain.edits = {{0, std::ssize(start->text()), std::string(result->document->text())}};
    chain.output = result->document;
    return llvm::Error::success();
  }

  void notePassed(const PlannedStep &step, Chain::Link &link) {
    const std::vector<FunctionPair> pairs = pairVersions(*link.input, *chain.output);
    const Changes changes(*link.input, *chain.output, pairs,
                          link.isReprinted ? Sameness::OfIr : Sameness::OfText);
    for (const auto &[function, twin] : pairs) {
      if (!function || !step.filter.admits(function->id) || (twin && !changes.isEdited({function, twin})))
        continue;
      double &tolerance = chain.effects[function->id].tolerance;
      tolerance = std::max(tolerance, foreignTolerance);
      link.step.rewrites.push_back({function->name,
                                    input.lines().lineAt(link.input->originOf(function->op).value_or(0)),
                                    link.input->spellingOf(function->op).str(),
                                    {(step.schedule ? "The schedule " : "The pass ") + step.spec.name +
                                     (twin ? " rewrote ops of" : " removed") + " this function."},
                                    function->id});
    }
  }

  std::optional<PassFailure> tryPass(Draft &draft, const PlannedStep &step, TransformLibrary &library) const {
    // A pass sees a skipped function as a declaration, and might drop or rewrite it.
    if (!draft.part.skipped.empty())
      return PassFailure{"a pass needs the whole module, and a function in it can't be read"};
    const auto run = [&] {
      return step.schedule ? runSchedule(draft, *step.schedule, *step.pass.sandbox)
                           : runPass(draft, step.spec.name, step.pass.sandbox, library);
    };
    if (const std::optional<std::string> end = chain.ran.wary ? crashOf([&] { run(); }) : std::nullopt)
      return PassFailure{(step.schedule ? "the schedule " : "the pass ") + *end};
    return run();
  }

  void noteFailure(int part, const std::string &pass, const PassFailure &failure) {
    const Span whole = input.parts()[part].span;
    const int64_t begin =
        (failure.original ? chain.output->originOf(failure.original) : std::nullopt).value_or(whole.begin);
    chain.failures[part] = {expectsError(whole.of(input.text())) ? Severity::Warning : Severity::Error,
                            input.name(), input.lines().range(begin, begin), pass + ": " + failure.message};
  }

  llvm::Error advance(const Chain::Link &link, const Drafts &drafts) {
    llvm::Expected<Revision> revision = revise(chain.output, drafts);
    if (!revision)
      return llvm::createStringError(input.name() + ": " + link.step.spec + ": " +
                                     llvm::toString(revision.takeError()));
    if (!revision->edits.empty())
      chain.edits = composeEdits(chain.edits, chain.output->text(), revision->edits);
    chain.output = revision->document;
    return llvm::Error::success();
  }

  const FileVersion &input;
  FileVersionPtr start;
  Chooser choose;
  Chain chain;
  std::set<std::pair<int, llvm::StringRef>> newResources;
  std::map<int, TransformLibrary> libraries;
};

} // namespace

llvm::MutableArrayRef<PlannedStep> firstContestOf(llvm::MutableArrayRef<PlannedStep> steps) {
  const std::optional<int> contest = steps.front().contest;
  return steps.take_front(
      contest ? steps.take_while([&](const PlannedStep &it) { return it.contest == contest; }).size() : 1);
}

llvm::Expected<Chain> runChain(const FileVersion &input, const FileVersionPtr &start, StepList list,
                               Chooser choose) {
  // Half a pipeline is not what was asked for. So once a pass fails on a part, all starts again without that
  // part.
  for (std::map<int, Diagnostic> failures;;) {
    llvm::Expected<Chain> chain = ChainRunner(input, start, list, choose).run();
    if (!chain)
      return chain;
    if (chain->failures.empty()) {
      chain->failures = std::move(failures);
      if (spellsTheSame(start->text(), chain->edits))
        chain->edits.clear();
      return chain;
    }
    for (const auto &[part, failure] : chain->failures)
      list.failedParts.insert(part);
    failures.merge(chain->failures);
  }
}

} // namespace loupe::engine

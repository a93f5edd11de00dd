#include "engine/serve/Chain.h"

#include "analysis/lowering/Extract.h"
#include "engine/serve/Pipeline.h"
#include "report/Limits.h"

#include <llvm/ADT/StringSet.h>

namespace loupe::engine {
namespace {

void record(Effects &effects, const passes::Transform &transform, const FoundSite &site,
            const passes::Outcome &outcome) {
  effects.tolerance = std::max(effects.tolerance, outcome.tolerance);
  effects.sites[&transform].insert(site.origin.begin);
  if (outcome.multiplications) {
    const auto [before, after] = effects.multiplications.value_or(passes::Outcome::Multiplications());
    effects.multiplications = {before + outcome.multiplications->before,
                               after + outcome.multiplications->after};
  }
}

/// The functions that hold no site of the plan, and that no other op needs. A pass may concern any.
llvm::StringSet<> bystanders(const FileVersion &document, const StepList &plan) {
  if (!plan.passes.empty() || document.functions().size() == 1)
    return {};
  llvm::DenseSet<mlir::Operation *> idle;
  for (const Function &function : document.functions())
    // A namesake's key depends on this one being there.
    if (mlir::isa<mlir::ModuleOp>(function.op->getParentOp()) && !document.function("1@" + function.name))
      idle.insert(function.op);
  for (const StepList::Item &item : plan.transforms)
    for (const FoundSite &site : findSites(document, *item.invocation.transform, plan.filter))
      idle.erase(site.function->op);

  std::vector<mlir::Operation *> users;
  for (const FileVersion::PlacedPart &placed : document.parts())
    if (placed.part->root && !idle.empty())
      placed.part->root.get()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
        if (mlir::isa<mlir::ModuleOp>(op))
          return mlir::WalkResult::advance();
        if (!idle.contains(op))
          users.push_back(op);
        return mlir::WalkResult::skip();
      });
  for (mlir::Operation *symbol : analysis::symbolsUsedBy(users))
    idle.erase(symbol);

  llvm::StringSet<> keys;
  for (const Function &function : document.functions())
    if (idle.contains(function.op))
      keys.insert(function.key);
  return keys;
}

class ChainRunner {
public:
  ChainRunner(const FileVersion &input, const FileVersionPtr &start, const StepList &plan)
      : input(input), unconcerned(bystanders(*start, plan)), chain{start} {}

  llvm::Error applyTransform(const StepList::Item &item, const SiteFilter &filter) {
    const passes::Transform &transform = *item.invocation.transform;
    Chain::Link link{{item.spec, transform.title}, {{item}, {}, filter}, chain.output};
    Drafts drafts;
    for (const FoundSite &site : findSites(*link.input, transform, filter))
      if (llvm::Error error = applyAt(site, item.invocation, drafts, link))
        return error;
    return finish(std::move(link), revise(chain.output, drafts));
  }

  llvm::Error applyPass(const std::string &pass, const SiteFilter &filter) {
    Chain::Link link{{pass, "Run " + pass}, {{}, {pass}, filter}, chain.output};
    llvm::Expected<Revision> revision = runPass(chain.output, pass, filter.function);
    if (revision)
      for (const Function &function : link.input->functions()) {
        const Range range = *link.input->rangeOf(function.op);
        const auto edit =
            llvm::partition_point(revision->edits, [&](const Edit &it) { return it.end <= range.begin; });
        if (edit == revision->edits.end() || edit->begin >= range.end)
          continue;
        double &tolerance = chain.effects[function.key].tolerance;
        tolerance = std::max(tolerance, foreignTolerance);
        const int line = input.lines().lineAt(link.input->originOf(function.op).value_or(0));
        link.step.rewrites.push_back({function.name, line, function.op->getName().getStringRef().str(),
                                      "The pass " + pass + " rewrote ops of this function."});
      }
    return finish(std::move(link), std::move(revision));
  }

  Chain take() { return std::move(chain); }

private:
  std::unique_ptr<Draft> startDraft(const FileVersion &document, size_t part) const {
    llvm::DenseSet<mlir::Operation *> setAside;
    for (const Function &function : document.functions())
      if (function.part == part && unconcerned.contains(function.key))
        setAside.insert(function.op);
    return std::make_unique<Draft>(*document.parts()[part].part, std::move(setAside));
  }

  llvm::Error applyAt(const FoundSite &found, const passes::Invocation &invocation, Drafts &drafts,
                      Chain::Link &link) {
    const passes::Transform &transform = *invocation.transform;
    const size_t part = found.function->part;
    mlir::Operation *op = drafts.contains(part) ? drafts[part]->copyOf(found.op) : found.op;
    // With no op left, the rewrite of another site took this one along.
    const passes::Refusal refusal = op ? transform.match(op, invocation.settings) : std::nullopt;
    const Site &site = chain.sites.emplace_back(describeSite(input, *link.input, found, transform, refusal));
    if (refusal)
      chain.effects[found.function->key].refusals.try_emplace(&transform, *refusal);
    if (refusal || !op)
      return llvm::Error::success();

    std::unique_ptr<Draft> &draft = drafts[part];
    if (!draft)
      draft = startDraft(*link.input, part);
    op = draft->copyOf(found.op);
    mlir::IRRewriter rewriter(op, draft.get());
    draft->inserted = 0;
    llvm::Expected<passes::Outcome> outcome = transform.apply(rewriter, op, invocation.settings);
    if (!outcome || draft->inserted > limits::addedOpsPerSite) {
      const std::string cause =
          outcome ? llvm::formatv("it adds more than the limit of {0:N} ops", limits::addedOpsPerSite)
                  : llvm::toString(outcome.takeError());
      return llvm::createStringError(llvm::formatv("{0}:{1}:{2}: {3} failed: {4}", input.name(), site.line,
                                                   site.range.column, transform.name, cause));
    }
    record(chain.effects[found.function->key], transform, found, *outcome);
    record(link.effects[found.function->key], transform, found, *outcome);
    link.step.rewrites.push_back({site.function, site.line, site.op, outcome->summary});
    return llvm::Error::success();
  }

  llvm::Error finish(Chain::Link link, llvm::Expected<Revision> revision) {
    if (!revision)
      return llvm::createStringError(input.name() + ": " + link.step.spec + ": " +
                                     llvm::toString(revision.takeError()));
    if (revision->edits.empty())
      return llvm::Error::success();
    chain.edits = composeEdits(chain.edits, chain.output->text(), revision->edits);
    chain.output = link.output = revision->document;
    chain.links.push_back(std::move(link));
    return llvm::Error::success();
  }

  const FileVersion &input;
  llvm::StringSet<> unconcerned;
  Chain chain;
};

} // namespace

llvm::Expected<Chain> runChain(const FileVersion &input, const FileVersionPtr &start, const StepList &plan) {
  ChainRunner runner(input, start, plan);
  for (const StepList::Item &item : plan.transforms)
    if (llvm::Error error = runner.applyTransform(item, plan.filter))
      return error;
  for (const std::string &pass : plan.passes)
    if (llvm::Error error = runner.applyPass(pass, plan.filter))
      return error;
  return runner.take();
}

Stock runStock(const FileVersion &input, const FileVersionPtr &start, const StepList &plan,
               const std::map<std::string, Effects> &effects) {
  Stock stock;
  SiteFilter rewritten{.origins = std::set<int64_t>()};
  for (const auto &[key, function] : effects)
    for (const auto &[transform, origins] : function.sites)
      if (!transform->stockOptions.empty()) {
        stock.errors[key];
        rewritten.origins->insert(origins.begin(), origins.end());
      }
  if (stock.errors.empty())
    return stock;

  ChainRunner runner(input, start, plan);
  auto run = [&]() -> llvm::Error {
    // MLIR's own go last, or ours would clean up after them.
    for (const bool isStock : {false, true})
      for (const StepList::Item &item : plan.transforms) {
        const std::string &options = item.invocation.transform->stockOptions;
        if (options.empty() == isStock)
          continue;
        if (llvm::Error error =
                isStock ? runner.applyTransform({item.spec, withOptions(item.invocation, options)}, rewritten)
                        : runner.applyTransform(item, plan.filter))
          return error;
      }
    for (const std::string &pass : plan.passes)
      if (llvm::Error error = runner.applyPass(pass, plan.filter))
        return error;
    return llvm::Error::success();
  };
  const std::string failure = llvm::toString(run());
  Chain chain = runner.take();
  stock.document = chain.output;
  for (auto &[key, error] : stock.errors) {
    error = failure;
    for (const auto &[transform, reason] : chain.effects[key].refusals)
      if (!transform->stockOptions.empty())
        error = reason;
  }
  return stock;
}

} // namespace loupe::engine

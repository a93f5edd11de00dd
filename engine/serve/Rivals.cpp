#include "engine/serve/Rivals.h"

#include "analysis/lowering/Extract.h"

#include <llvm/ADT/SetOperations.h>

namespace loupe::engine {
namespace {

const passes::Transform &takerOf(const Rival &rival) {
  return rival.baseline.transform.empty() ? rival.transform
                                          : *passes::findTransform(rival.baseline.transform);
}

StepList stepsOf(const Precedent &precedent, const Rival &rival, const std::set<FunctionId> &functions) {
  std::set<int64_t> origins;
  for (const FunctionId &id : functions)
    origins.merge(rivalledSites(precedent.effects, id, rival.transform));

  StepList list = precedent.list;
  list.steps.clear();
  // A baseline goes after the transforms beside it, or ours would clean up after it.
  std::vector<PlannedStep> rivals;
  for (PlannedStep step : precedent.list.steps) {
    if (step.spec.kind != StepKind::Transform)
      llvm::append_range(list.steps, std::exchange(rivals, {}));
    else
      step.filter.functions = llvm::set_intersection(functions, step.filter.functions.value_or(functions));
    if (step.invocation.transform == &rival.transform) {
      const StepSpec spec = {.name = takerOf(rival).name, .options = rival.baseline.options};
      PlannedStep &taker = rivals.emplace_back(
          spec, llvm::cantFail(passes::resolve(spec, *step.invocation.settings.core)), step.filter);
      taker.filter.origins = llvm::set_intersection(origins, step.filter.origins.value_or(origins));
      for (const int64_t origin : origins)
        (*step.choices)[origin].refusal = "its baseline takes it";
    }
    list.steps.push_back(std::move(step));
  }
  llvm::append_range(list.steps, rivals);
  return list;
}

} // namespace

std::map<FunctionId, RivalVersion> runRival(const Precedent &precedent, const Rival &rival,
                                            llvm::ArrayRef<FunctionId> functions) {
  const std::set<FunctionId> concerned = withCallees(*precedent.start, functions);
  llvm::Expected<Chain> chain =
      runChain(precedent.input, precedent.start, stepsOf(precedent, rival, concerned));
  // A figure for some of the sites would pass for one of all.
  const auto lacksSites = [&](const FunctionId &id) {
    return !llvm::set_is_subset(rivalledSites(precedent.effects, id, rival.transform),
                                rivalledSites(chain->effects, id, takerOf(rival)));
  };
  if ((!chain || !chain->failures.empty()) && functions.size() > 1) {
    llvm::consumeError(chain.takeError());
    auto versions = runRival(precedent, rival, functions.take_front(functions.size() / 2));
    versions.merge(runRival(precedent, rival, functions.drop_front(functions.size() / 2)));
    return versions;
  }
  if (!chain)
    return {{functions.front(), {.error = llvm::toString(chain.takeError())}}};

  const bool anyLacks = llvm::any_of(concerned, lacksSites);
  std::map<FunctionId, RivalVersion> versions;
  for (const FunctionId &id : functions) {
    RivalVersion &result = versions[id];
    for (const FunctionId &each : anyLacks ? withCallees(*precedent.start, id) : std::set<FunctionId>())
      if (lacksSites(each))
        result.error = chain->effects[each]
                           .refusals.try_emplace(&takerOf(rival), "another step took its site")
                           .first->second;
    if (chain->failures.contains(id.part))
      result.error = chain->failures[id.part].message;
    if (result.error.empty() && !chain->output->function(id))
      result.error = "the function is removed";
    if (result.error.empty())
      result.version = {chain->output, chain->output->function(id)};
    // Where the transform gave way, as much is counted as was written.
    if (precedent.effects.contains(id))
      for (const auto &[name, count] : precedent.effects.at(id).metrics) {
        const passes::Outcome::Count own = chain->effects[id].metrics[name];
        result.metrics.push_back({name, count.before - own.before + own.after});
      }
  }
  return versions;
}

std::set<FunctionId> withCallees(const FileVersion &version, llvm::ArrayRef<FunctionId> functions) {
  std::set<FunctionId> all(functions.begin(), functions.end());
  if (all.size() == version.functions().size())
    return all;
  const llvm::DenseSet<mlir::Operation *> used(
      llvm::from_range,
      analysis::symbolsUsedBy(llvm::map_to_vector(
          functions, [&](const FunctionId &id) -> mlir::Operation * { return version.function(id)->op; })));
  for (const Function &function : version.functions())
    if (used.contains(function.op))
      all.insert(function.id);
  return all;
}

std::set<int64_t> rivalledSites(const EffectsByFunction &effects, const FunctionId &id,
                                const passes::Transform &transform) {
  const auto found = effects.find(id);
  return found != effects.end() && found->second.rivalled.contains(&transform)
             ? found->second.rivalled.at(&transform)
             : std::set<int64_t>();
}

} // namespace loupe::engine

#include "engine/serve/Rivals.h"

#include "analysis/lowering/Extract.h"

#include <llvm/ADT/SetOperations.h>

namespace loupe::engine {
namespace {

StepList stepsOf(const Precedent &precedent, const Rival &rival, const std::set<FunctionId> &functions) {
  std::set<int64_t> origins;
  for (const FunctionId &id : functions)
    if (rewrittenSites(precedent.effects, id, rival.transform) > 0)
      llvm::copy(precedent.effects.at(id).sites.at(&rival.transform), std::inserter(origins, origins.end()));

  StepList list = precedent.list;
  for (PlannedStep &step : list.steps) {
    if (step.spec.kind == StepKind::Passes)
      continue;
    step.filter.functions = llvm::set_intersection(functions, step.filter.functions.value_or(functions));
    if (rival.core)
      step.invocation.settings.core = rival.core;
    if (step.invocation.transform == &rival.transform) {
      step.invocation = withOptions(step.invocation, rival.options);
      step.filter.origins = llvm::set_intersection(origins, step.filter.origins.value_or(origins));
    }
  }

  // A baseline goes after the transforms beside it, or ours would clean up after it.
  const auto isBaseline = [&](const passes::Baseline &it) { return llvm::equal(it.options, rival.options); };
  if (llvm::any_of(rival.transform.baselines, isBaseline))
    for (auto begin = list.steps.begin(); begin != list.steps.end();) {
      const auto end = std::find_if(begin + 1, list.steps.end(),
                                    [&](const PlannedStep &it) { return it.spec.kind != begin->spec.kind; });
      std::stable_partition(std::exchange(begin, end), end, [&](const PlannedStep &it) {
        return it.invocation.transform != &rival.transform;
      });
    }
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
    return rewrittenSites(chain->effects, id, rival.transform) <
           rewrittenSites(precedent.effects, id, rival.transform);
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
                           .refusals.try_emplace(&rival.transform, "another step took its site")
                           .first->second;
    if (chain->failures.contains(id.part))
      result.error = chain->failures[id.part].message;
    if (result.error.empty() && !chain->output->function(id))
      result.error = "the function is removed";
    if (result.error.empty())
      result.version = {chain->output, chain->output->function(id)};
    for (const auto &[name, count] : chain->effects[id].metrics)
      result.metrics.push_back({name, count.after});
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

size_t rewrittenSites(const EffectsByFunction &effects, const FunctionId &id,
                      const passes::Transform &transform) {
  const auto found = effects.find(id);
  return found != effects.end() && found->second.sites.contains(&transform)
             ? found->second.sites.at(&transform).size()
             : 0;
}

} // namespace loupe::engine

#include "engine/compare/Baselines.h"

#include "analysis/lowering/Extract.h"

#include <llvm/ADT/SetOperations.h>

namespace loupe::engine {
namespace {

const passes::Transform &transformOf(const DeclaredBaseline &declared) {
  return declared.baseline.transform.empty() ? declared.transform
                                             : *passes::findTransform(declared.baseline.transform);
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

StepList stepsOf(const RunRecord &record, const DeclaredBaseline &declared,
                 const std::set<FunctionId> &functions) {
  std::set<int64_t> origins;
  for (const FunctionId &id : functions)
    origins.merge(sitesWithBaseline(record.effects, id, declared.transform));

  StepList list = record.list;
  list.steps.clear();
  // A baseline goes after the transforms beside it, or ours would clean up after it.
  std::vector<PlannedStep> replacements;
  for (PlannedStep step : record.list.steps) {
    if (step.spec.kind != StepKind::Transform)
      llvm::append_range(list.steps, std::exchange(replacements, {}));
    else
      step.filter.functions = llvm::set_intersection(functions, step.filter.functions.value_or(functions));
    if (step.invocation.transform == &declared.transform) {
      const StepSpec spec = {.name = transformOf(declared).name, .options = declared.baseline.options};
      PlannedStep &replacement = replacements.emplace_back(
          spec, llvm::cantFail(passes::resolve(spec, *step.invocation.settings.core)), step.filter);
      replacement.filter.origins = llvm::set_intersection(origins, step.filter.origins.value_or(origins));
      for (const int64_t origin : origins)
        (*step.choices)[origin].refusal = "its baseline rewrites it";
    }
    list.steps.push_back(std::move(step));
  }
  llvm::append_range(list.steps, replacements);
  return list;
}

} // namespace

std::map<FunctionId, BaselineVersion> runBaseline(const RunRecord &record, const DeclaredBaseline &declared,
                                                  llvm::ArrayRef<FunctionId> functions) {
  const std::set<FunctionId> concerned = withCallees(*record.start, functions);
  llvm::Expected<StepResults> results =
      runSteps(record.input, record.start, stepsOf(record, declared, concerned));
  // A baseline that missed a site is dropped, because its cost would look like that of all sites.
  const auto lacksSites = [&](const FunctionId &id) {
    return !llvm::set_is_subset(sitesWithBaseline(record.effects, id, declared.transform),
                                sitesWithBaseline(results->effects, id, transformOf(declared)));
  };
  if ((!results || !results->failures.empty()) && functions.size() > 1) {
    llvm::consumeError(results.takeError());
    auto versions = runBaseline(record, declared, functions.take_front(functions.size() / 2));
    versions.merge(runBaseline(record, declared, functions.drop_front(functions.size() / 2)));
    return versions;
  }
  if (!results)
    return {{functions.front(), {.error = llvm::toString(results.takeError())}}};

  const bool anyLacks = llvm::any_of(concerned, lacksSites);
  std::map<FunctionId, BaselineVersion> versions;
  for (const FunctionId &id : functions) {
    BaselineVersion &result = versions[id];
    for (const FunctionId &each : anyLacks ? withCallees(*record.start, id) : std::set<FunctionId>())
      if (lacksSites(each))
        result.error =
            results->effects[each]
                .refusals.try_emplace(&transformOf(declared), "another step already rewrote this op")
                .first->second;
    if (results->failures.contains(id.part))
      result.error = results->failures[id.part].message;
    if (result.error.empty() && !results->output->function(id))
      result.error = "the function is removed";
    if (result.error.empty())
      result.version = {results->output, results->output->function(id)};
    // At the sites that the baseline rewrote instead, the metric keeps its original value.
    if (record.effects.contains(id))
      for (const auto &[name, count] : record.effects.at(id).metrics) {
        const passes::Outcome::Count own = results->effects[id].metrics[name];
        result.metrics.push_back({name, count.before - own.before + own.after});
      }
  }
  return versions;
}

std::set<int64_t> sitesWithBaseline(const EffectsByFunction &effects, const FunctionId &id,
                                    const passes::Transform &transform) {
  const auto found = effects.find(id);
  return found != effects.end() && found->second.withBaseline.contains(&transform)
             ? found->second.withBaseline.at(&transform)
             : std::set<int64_t>();
}

} // namespace loupe::engine

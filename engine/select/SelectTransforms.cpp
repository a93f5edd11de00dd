#include "engine/select/SelectTransforms.h"

#include "engine/select/ReuseScores.h"
#include "passes/nest/Weights.h"
#include "report/RowCycles.h"

namespace loupe::engine {
namespace {

/// A gain of less than one part in so many is not worth a copy of the weights.
constexpr int64_t leastAdvisedShare = 50;

std::vector<SiteGroup> sitesOf(const FileVersion &version, llvm::ArrayRef<PlannedStep> steps) {
  std::map<int64_t, SiteGroup> byOrigin;
  for (const auto &[index, step] : llvm::enumerate(steps)) {
    const passes::Transform &transform = *step.invocation.transform;
    passes::Memo memo;
    for (const FoundSite &site : findSites(version, transform, step.filter)) {
      SiteGroup &group =
          byOrigin.try_emplace(site.origin.begin, site.function->id, std::set{site.origin.begin})
              .first->second;
      const auto add = [&](const Candidate &candidate) {
        if (!llvm::is_contained(group.candidates, candidate) &&
            !transform.match(site.op, withOptions(step.invocation, candidate.options).settings, memo))
          group.candidates.push_back(candidate);
      };
      // With its options left to the rule, this one candidate gives a lower bound of the gain.
      if (step.alternatives && !step.lacksFastMath && canFoldWeights(transform) &&
          !passes::WeightFolder(step.invocation.settings).isAsked() && passes::takesWeight(site.op))
        add({index, {passes::foldingWeights}, /*isAdvice=*/true});
      // That holds too for a transform that is estimated only to advise `--fast-math`.
      for (const StepOptions &options : step.lacksFastMath
                                            ? std::vector<StepOptions>(1)
                                            : transform.candidates(site.op, step.invocation.settings))
        add({index, options});
    }
  }
  const auto found = llvm::make_second_range(byOrigin);
  return {found.begin(), found.end()};
}

/// Considers only the steps that `admits` accepts. Returns null if no candidate has an estimate.
const Score *fastest(const SiteGroup &group, llvm::function_ref<bool(size_t step)> admits,
                     bool ofAdvice = false) {
  const Score *best = nullptr;
  for (const auto &[candidate, score] : llvm::zip_equal(group.candidates, group.scores))
    if (score.cycles && candidate.isAdvice == ofAdvice && admits(candidate.step) &&
        (!best || score.cycles->after < best->cycles->after))
      best = &score;
  return best;
}

/// Gives each step its choice at the group's sites, and says whether any step takes them. A transform that
/// the user named applies even if it is slower.
bool decide(const SiteGroup &group, llvm::MutableArrayRef<PlannedStep> steps) {
  if (llvm::any_of(group.scores, std::mem_fn(&Score::lacksOriginal)))
    return false;
  const bool mayLeave = steps.front().alternatives.has_value();
  const Score *best = fastest(group, [&](size_t step) { return !steps[step].lacksFastMath; });
  const bool wins = best && (!mayLeave || best->cycles->after < best->cycles->before);
  for (const auto &[candidate, score] : llvm::zip_equal(group.candidates, group.scores)) {
    const Score *own = fastest(group, [&](size_t step) { return step == candidate.step; });
    if (candidate.isAdvice || (own ? own != &score : !mayLeave))
      continue;
    SiteChoice choice = {.options = candidate.options, .cycles = score.cycles};
    if (!own)
      choice.loss = {.kind = Loss::NoEstimate, .subject = score.error};
    else if (steps[candidate.step].lacksFastMath &&
             score.cycles->after < (wins ? best->cycles->after : score.cycles->before))
      choice.needsFastMath = true;
    else if (!wins)
      choice.loss = {.kind = Loss::SlowerThanInput, .cycles = *score.cycles, .assumed = score.assumed};
    else if (own != best)
      choice.loss = {Loss::SlowerThanOther,
                     {best->cycles->after, score.cycles->after},
                     steps[group.candidates[best - group.scores.data()].step].spec.name};
    else if (const Score *folded = fastest(
                 group, [](size_t) { return true; }, /*ofAdvice=*/true);
             folded && folded->cycles->after < score.cycles->after - score.cycles->after / leastAdvisedShare)
      choice.cyclesWithFoldedWeights = folded->cycles->after;
    for (const int64_t origin : group.origins)
      (*steps[candidate.step].choices)[origin] = choice;
  }
  return wins;
}

/// Returns the cycles of each of these functions, with and without the steps' choices.
std::map<FunctionId, CycleChange> totalsOf(const SelectionContext &selection, const std::set<FunctionId> &ids,
                                           llvm::ArrayRef<PlannedStep> steps, const CostContext &costs) {
  std::map<FunctionId, CycleChange> totals;
  std::map<FunctionId, std::string> unknown;
  for (const FunctionId &id : ids) {
    const std::string key = keyOfChoices(selection, id, steps, costs);
    if (const auto figures = costs.cache.findFigures(key))
      totals[id] = {figures->front(), figures->back()};
    else
      unknown[id] = key;
  }
  StepList list = {steps.vec(), {}, selection.list.isolateCrashes};
  for (PlannedStep &step : list.steps)
    step.invocation.settings.purpose = passes::Purpose::Estimate;
  const std::optional<StepResults> results =
      unknown.empty() ? std::nullopt
                      : llvm::expectedToOptional(runSteps(selection.input, selection.start, list));
  if (!results)
    return totals;
  CandidateVersions versions(selection.input, selection.start);
  for (const FunctionId &id : llvm::make_first_range(unknown))
    versions.add(id, results->output);
  versions.estimate(costs);
  for (const auto &[id, key] : unknown)
    if (const std::optional<CycleChange> total = versions.scoreOf(id, 0, wholeFunction).cycles) {
      totals[id] = *total;
      costs.cache.addFigures(key, {total->before, total->after});
    }
  return totals;
}

/// Where LLVM compiles the function whole, a gain in one layer can be a loss in another. This takes back the
/// choices in each function that they make slower.
void revertRegressions(const SelectionContext &selection, llvm::ArrayRef<const SiteGroup *> taken,
                       llvm::MutableArrayRef<PlannedStep> steps, const CostContext &costs) {
  CandidateVersions versions(selection.input, selection.start);
  std::set<FunctionId> seen, unsure;
  for (const SiteGroup *group : taken)
    if (!seen.insert(group->function).second || versions.layersOf(group->function).isModel())
      unsure.insert(group->function);
  const std::map<FunctionId, CycleChange> totals = totalsOf(selection, unsure, steps, costs);
  for (const SiteGroup *group : taken) {
    const auto total = totals.find(group->function);
    if (total == totals.end() || total->second.after <= total->second.before)
      continue;
    for (PlannedStep &step : steps)
      for (const int64_t origin : group->origins)
        if (const auto choice = step.choices->find(origin); choice != step.choices->end())
          choice->second = {.loss = Loss{Loss::SlowerFunction, total->second}};
  }
}

} // namespace

void selectByEstimate(const FileVersion &input, const FileVersionPtr &version,
                      llvm::MutableArrayRef<PlannedStep> steps, const CostContext &costs,
                      bool isolateCrashes) {
  const SelectionContext selection{input, version, {steps.vec(), {}, isolateCrashes}, 0, steps.size()};
  const bool mayLeave = steps.front().alternatives.has_value();
  std::vector<SiteGroup> groups = groupSites(selection, sitesOf(*version, steps));
  std::erase_if(groups, [&](const SiteGroup &it) { return !mayLeave && it.candidates.size() < 2; });
  scoreOrReuse(selection, groups, costs);
  std::vector<const SiteGroup *> taken;
  for (const SiteGroup &group : groups)
    if (decide(group, steps) && mayLeave)
      taken.push_back(&group);
  revertRegressions(selection, taken, steps, costs);
}

void adviseOnSites(llvm::MutableArrayRef<Site> listed, const FileVersionPtr &input, const StepResults &run,
                   const CostContext &costs) {
  CandidateVersions versions(*input, input);
  std::map<std::pair<std::string, int64_t>, const Site *> outcomes;
  for (const Site &site : run.sites) {
    outcomes[{site.transform, site.range.begin}] = &site;
    if (site.applies)
      versions.add(site.functionId, run.output);
  }
  versions.estimate(costs);
  for (Site &site : listed) {
    const Site *outcome = outcomes[{site.transform, site.range.begin}];
    if (!outcome)
      continue;
    const std::optional<int> row =
        outcome->applies ? rowAt(versions.layersOf(site.functionId).layers, site.range.begin) : std::nullopt;
    site.cycles = row ? versions.scoreOf(site.functionId, 0, *row).cycles : outcome->cycles;
    site.needsFastMath = outcome->needsFastMath;
    site.cyclesWithFoldedWeights = outcome->cyclesWithFoldedWeights;
    if (row)
      site.fusedRows = versions.rowsFusedInto(site.functionId, 0, *row);
  }
}

} // namespace loupe::engine

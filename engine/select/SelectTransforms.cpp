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

/// Gives each step its choice at the group's sites, and returns the score of the one that takes them, if any.
/// A transform that the user named applies even if it is slower.
const Score *decide(const SiteGroup &group, llvm::MutableArrayRef<PlannedStep> steps) {
  if (llvm::any_of(group.scores, std::mem_fn(&Score::lacksOriginal)))
    return nullptr;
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
  return wins ? best : nullptr;
}

/// Returns the cycles of each of these functions, with and without the steps' choices.
std::map<FunctionId, CycleChange> totalsOf(const SelectionContext &selection, const std::set<FunctionId> &ids,
                                           llvm::ArrayRef<PlannedStep> steps, const CostContext &costs) {
  std::map<FunctionId, CycleChange> totals;
  StepList list = {steps.vec(), {}, selection.list.isolateCrashes};
  for (PlannedStep &step : list.steps)
    step.invocation.settings.purpose = passes::Purpose::Estimate;
  const std::optional<StepResults> results =
      ids.empty() ? std::nullopt : llvm::expectedToOptional(runSteps(selection.input, selection.start, list));
  if (!results)
    return totals;
  CandidateVersions versions(selection.input, selection.start);
  for (const FunctionId &id : ids)
    versions.add(id, results->output, {wholeFunction}, costs);
  versions.estimate();
  for (const FunctionId &id : ids)
    if (const std::optional<CycleChange> total = versions.scoreOf(id, 0, wholeFunction).cycles)
      totals[id] = *total;
  return totals;
}

/// The groups of sites that a step takes in one function, each with its score.
using Winners = std::vector<std::pair<const SiteGroup *, const Score *>>;

/// Layers that are compiled apart affect each other only through a copy or a shared member, which does not
/// undo a gain of half their cycles.
bool gainsForCertain(const Winners &winners) {
  int64_t margin = 0;
  for (const Score *score : llvm::make_second_range(winners)) {
    if (!score->isOfLayers)
      return false;
    margin += score->cycles->before / 2 - score->cycles->after;
  }
  return margin > 0;
}

/// A gain in one layer can be a loss in another. This takes back the choices in each function that they make
/// slower.
void revertRegressions(const SelectionContext &selection, const std::map<FunctionId, Winners> &taken,
                       llvm::MutableArrayRef<PlannedStep> steps, const CostContext &costs) {
  CandidateVersions versions(selection.input, selection.start);
  std::set<FunctionId> unsure;
  for (const auto &[id, winners] : taken)
    if (!gainsForCertain(winners) && (winners.size() > 1 || versions.layersOf(id).isModel()))
      unsure.insert(id);
  for (const auto &[id, total] : totalsOf(selection, unsure, steps, costs)) {
    if (total.after <= total.before)
      continue;
    for (const SiteGroup *group : llvm::make_first_range(taken.at(id)))
      for (PlannedStep &step : steps)
        for (const int64_t origin : group->origins)
          if (const auto choice = step.choices->find(origin); choice != step.choices->end())
            choice->second = {.loss = Loss{Loss::SlowerFunction, total}};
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
  std::map<FunctionId, Winners> taken;
  for (const SiteGroup &group : groups)
    if (const Score *winner = decide(group, steps); winner && mayLeave)
      taken[group.function].emplace_back(&group, winner);
  revertRegressions(selection, taken, steps, costs);
}

void adviseOnSites(llvm::MutableArrayRef<Site> listed, const FileVersionPtr &input, const StepResults &run,
                   const CostContext &costs) {
  CandidateVersions versions(*input, input);
  std::map<std::pair<std::string, int64_t>, const Site *> outcomes;
  const auto rowOf = [&](const Site &site) {
    return site.applies ? rowAt(versions.layersOf(site.functionId).layers, site.range.begin) : std::nullopt;
  };
  std::map<FunctionId, std::set<int>> rewritten;
  for (const Site &site : run.sites) {
    outcomes[{site.transform, site.range.begin}] = &site;
    if (const std::optional<int> row = rowOf(site))
      rewritten[site.functionId].insert(*row);
  }
  for (const auto &[id, rows] : rewritten)
    versions.add(id, run.output, rows, costs);
  versions.estimate();
  for (Site &site : listed) {
    const Site *outcome = outcomes[{site.transform, site.range.begin}];
    if (!outcome)
      continue;
    const std::optional<int> row = rowOf(*outcome);
    site.cycles = row ? versions.scoreOf(site.functionId, 0, *row).cycles : outcome->cycles;
    site.needsFastMath = outcome->needsFastMath;
    site.cyclesWithFoldedWeights = outcome->cyclesWithFoldedWeights;
    if (row)
      site.fusedRows = versions.rowsFusedInto(site.functionId, 0, *row);
  }
}

} // namespace loupe::engine

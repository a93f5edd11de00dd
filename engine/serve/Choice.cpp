#include "engine/serve/Choice.h"

#include "engine/serve/Trials.h"
#include "report/Numbers.h"

namespace loupe::engine {
namespace {

std::vector<Contest> sitesOf(const FileVersion &version, llvm::ArrayRef<PlannedStep> steps) {
  std::map<int64_t, Contest> byOrigin;
  for (const auto &[index, step] : llvm::enumerate(steps)) {
    const passes::Transform &transform = *step.invocation.transform;
    passes::Memo memo;
    for (const FoundSite &site : findSites(version, transform, step.filter)) {
      Contest &contest =
          byOrigin.try_emplace(site.origin.begin, site.function->id, std::set{site.origin.begin})
              .first->second;
      for (const StepOptions &options : transform.candidates(site.op, step.invocation.settings))
        if (const Candidate candidate = {index, options};
            !llvm::is_contained(contest.candidates, candidate) &&
            !transform.match(site.op, withOptions(step.invocation, options).settings, memo))
          contest.candidates.push_back(candidate);
    }
  }
  const auto found = llvm::make_second_range(byOrigin);
  return {found.begin(), found.end()};
}

/// Among the candidates of the steps that `admits`. Null if none was priced.
const Score *cheapest(const Contest &contest, llvm::function_ref<bool(size_t step)> admits) {
  const Score *best = nullptr;
  for (const auto &[candidate, score] : llvm::zip_equal(contest.candidates, contest.scores))
    if (score.cycles && admits(candidate.step) && (!best || score.cycles->after < best->cycles->after))
      best = &score;
  return best;
}

std::string wouldTake(CycleChange cycles, const Core &core) {
  return "would take " + cycleChange(cycles.before, cycles.after) + " on " + core.name + " (" +
         withCommas(cycles.before) + " → " + withCommas(cycles.after) + ")";
}

class Judge {
public:
  Judge(llvm::MutableArrayRef<PlannedStep> steps, const Core &core) : steps(steps), core(core) {}

  /// Whether the contest has a winner.
  bool settle(const Contest &contest) {
    if (llvm::any_of(contest.scores, std::mem_fn(&Score::lacksOriginal)))
      return false;
    const bool mayLeave = steps.front().contest.has_value();
    const Score *best = cheapest(contest, [&](size_t step) { return !steps[step].lacksFastMath; });
    const bool wins = best && (!mayLeave || best->cycles->after < best->cycles->before);
    for (const auto &[candidate, score] : llvm::zip_equal(contest.candidates, contest.scores)) {
      const Score *own = cheapest(contest, [&](size_t step) { return step == candidate.step; });
      if (own ? own != &score : !mayLeave)
        continue;
      SiteChoice choice = {candidate.options, std::nullopt, score.cycles};
      choice.needsFastMath = own && steps[candidate.step].lacksFastMath &&
                             score.cycles->after < (wins ? best->cycles->after : score.cycles->before);
      if (!own)
        choice.refusal = "its result can't be priced: " + score.error;
      else if (choice.needsFastMath)
        choice.refusal = fastMathRefusal;
      else if (!wins)
        choice.refusal = "it " + wouldTake(*score.cycles, core) + (score.assumed ? ", at assumed sizes" : "");
      else if (own != best)
        choice.refusal = "against " + steps[contest.candidates[best - contest.scores.data()].step].spec.name +
                         ", it " + wouldTake({best->cycles->after, score.cycles->after}, core);
      for (const int64_t origin : contest.origins)
        (*steps[candidate.step].choices)[origin] = choice;
    }
    return wins;
  }

  void withdraw(const Contest &contest, CycleChange total) {
    for (PlannedStep &step : steps)
      for (const int64_t origin : contest.origins)
        if (const auto choice = step.choices->find(origin); choice != step.choices->end())
          choice->second = {.refusal = "with it, the whole function " + wouldTake(total, core)};
  }

private:
  llvm::MutableArrayRef<PlannedStep> steps;
  const Core &core;
};

} // namespace

void chooseByEstimate(const FileVersion &input, const FileVersionPtr &version,
                      llvm::MutableArrayRef<PlannedStep> steps, const Pricing &pricing, bool wary) {
  Arena arena{input, version, {steps.vec(), {}, wary}, 0, steps.size(), pricing};
  const bool mayLeave = steps.front().contest.has_value();
  std::vector<Contest> contests = gatherContests(arena, sitesOf(*version, steps));
  std::erase_if(contests, [&](const Contest &it) { return !mayLeave && it.candidates.size() < 2; });
  score(arena, contests);

  Judge judge(steps, pricing.terms.core);
  std::vector<const Contest *> won;
  std::set<FunctionId> seen, unsure;
  for (const Contest &contest : contests) {
    if (!judge.settle(contest) || !mayLeave)
      continue;
    won.push_back(&contest);
    // Where LLVM sees the function in one piece, a gain in one layer can be a loss in another.
    if (!seen.insert(contest.function).second ||
        analysis::layersOf({input.function(contest.function)->op, &input}).isModel())
      unsure.insert(contest.function);
  }
  arena.list.steps = steps.vec();
  const std::map<FunctionId, CycleChange> totals = totalsOf(arena, unsure);
  for (const Contest *contest : won)
    if (const auto total = totals.find(contest->function);
        total != totals.end() && total->second.after > total->second.before)
      judge.withdraw(*contest, total->second);
}

} // namespace loupe::engine

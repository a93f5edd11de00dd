#include "engine/select/ScoreCandidates.h"

#include "report/RowCycles.h"

#include <deque>

namespace loupe::engine {
namespace {

/// Each site of a layer takes a run of the steps for each of its candidates. More sites than this are
/// grouped.
constexpr size_t mostSitesApart = 4;

/// The row whose cycles tell what a group gains.
int rowOf(const SiteGroup &group, const SelectionContext &selection, CandidateVersions &versions) {
  const analysis::Layering &layering = versions.layersOf(group.function);
  if (!layering.isModel() || selection.step(group.candidates.front().step).invocation.transform->actsJointly)
    return wholeFunction;
  return rowAt(layering.layers, *group.origins.begin()).value_or(wholeFunction);
}

/// One candidate at one group of sites.
struct Attempt {
  SiteGroup *group;
  size_t candidate;
  int row;
  /// As `CandidateVersions::add` gave it.
  std::optional<size_t> place;

  Score &score() const { return group->scores[candidate]; }
};
/// The attempts that one run of the steps makes.
using Round = std::vector<Attempt>;

/// Sites in one layer are estimated one at a time, because their costs can't be told apart. So are sites that
/// only the cost of the whole function can judge.
std::deque<Round> roundsOf(const SelectionContext &selection, llvm::ArrayRef<SiteGroup *> groups,
                           CandidateVersions &versions) {
  // A round takes one step, as each further one would parse again all that the others made.
  std::map<std::pair<size_t, size_t>, Round> byStepAndTurn;
  std::map<std::tuple<size_t, FunctionId, int>, size_t> nextInRow;
  for (const bool whole : {false, true})
    for (SiteGroup &group : llvm::make_pointee_range(groups)) {
      const int row = rowOf(group, selection, versions);
      if ((row == wholeFunction) != whole)
        continue;
      group.scores.assign(group.candidates.size(), {});
      for (const auto &[index, candidate] : llvm::enumerate(group.candidates)) {
        size_t &next = nextInRow[{candidate.step, group.function, row}];
        byStepAndTurn[{candidate.step, next++}].push_back({&group, index, row});
        size_t &afterRows = nextInRow[{candidate.step, group.function, wholeFunction}];
        afterRows = std::max(afterRows, next);
      }
    }
  const auto rounds = llvm::make_second_range(byStepAndTurn);
  return {rounds.begin(), rounds.end()};
}

StepList stepsOf(const SelectionContext &selection, const Round &round) {
  StepList list = selection.list;
  for (PlannedStep &step :
       llvm::MutableArrayRef(list.steps).slice(selection.firstStep, selection.stepCount)) {
    step.filter.origins.emplace();
    step.choices.emplace();
    step.lacksFastMath = false;
    step.invocation.settings.purpose = passes::Purpose::Estimate;
  }
  for (const Attempt &attempt : round) {
    const Candidate &candidate = attempt.group->candidates[attempt.candidate];
    PlannedStep &step = list.steps[selection.firstStep + candidate.step];
    for (const int64_t origin : attempt.group->origins) {
      step.filter.origins->insert(origin);
      (*step.choices)[origin] = {.options = candidate.options, .isAdvice = candidate.isAdvice};
    }
  }
  return list;
}

std::optional<std::string> obstacleTo(const Attempt &attempt, const SelectionContext &selection,
                                      const StepResults &results,
                                      const std::multimap<int64_t, const Site *> &sites) {
  const SiteGroup &group = *attempt.group;
  if (results.failures.contains(group.function.part))
    return results.failures.at(group.function.part).message;
  std::string reason = "another step already rewrote this op";
  for (const int64_t origin : group.origins)
    for (const auto &[begin, site] : llvm::make_range(sites.equal_range(origin))) {
      if (site->transform != selection.step(group.candidates[attempt.candidate].step).spec.name)
        continue;
      if (site->applies)
        return results.output->function(group.function) ? std::nullopt
                                                        : std::optional("the function is removed");
      reason = site->reason.value_or(reason);
    }
  return reason;
}

/// Where one candidate replaces a member of the layer's group too, such as its fill, the others must count
/// that member.
void scoreWholeGroup(SiteGroup &group) {
  int64_t ofGroup = 0;
  for (const Score &score : group.scores)
    if (score.cycles)
      ofGroup = std::max(ofGroup, score.cycles->before);
  for (Score &score : group.scores)
    if (score.cycles)
      score.cycles = {ofGroup, score.cycles->after + ofGroup - score.cycles->before};
}

} // namespace

std::vector<SiteGroup> groupSites(const SelectionContext &selection, std::vector<SiteGroup> sites) {
  std::erase_if(sites, [&](const SiteGroup &it) {
    return it.candidates.empty() || !selection.input.function(it.function) ||
           !selection.start->function(it.function);
  });
  CandidateVersions versions(selection.input, selection.start);
  std::map<std::tuple<FunctionId, int, size_t>, std::vector<SiteGroup *>> alike;
  for (SiteGroup &site : sites)
    alike[{site.function, rowOf(site, selection, versions), site.candidates.back().step}].push_back(&site);
  for (const auto &[key, members] : alike)
    if (members.size() > mostSitesApart || selection.step(std::get<2>(key)).invocation.transform->actsJointly)
      for (SiteGroup *other : llvm::drop_begin(members)) {
        members.front()->origins.merge(other->origins);
        // A candidate that fits only some of the sites would leave the others unchanged.
        std::erase_if(members.front()->candidates, [&](const Candidate &it) {
          return !llvm::is_contained(other->candidates, it) && &it != &members.front()->candidates.back();
        });
      }
  std::erase_if(sites, [](const SiteGroup &it) { return it.origins.empty(); });
  return sites;
}

void scoreCandidates(const SelectionContext &selection, llvm::ArrayRef<SiteGroup *> groups,
                     const CostContext &costs) {
  CandidateVersions versions(selection.input, selection.start);
  Round made;
  for (std::deque<Round> rounds = roundsOf(selection, groups, versions); !rounds.empty();
       rounds.pop_front()) {
    Round &round = rounds.front();
    llvm::Expected<StepResults> results =
        runSteps(selection.input, selection.start, stepsOf(selection, round));
    if (!results) {
      // One failure stops the whole round, so its halves are tried apart.
      const std::string error = llvm::toString(results.takeError());
      const auto middle = round.begin() + std::ssize(round) / 2;
      if (round.size() == 1) {
        round.front().score().error = error;
      } else {
        rounds.emplace_back(round.begin(), middle);
        rounds.emplace_back(middle, round.end());
      }
      continue;
    }
    std::multimap<int64_t, const Site *> sites;
    for (const Site &site : results->sites)
      sites.emplace(site.range.begin, &site);
    std::map<FunctionId, Round> byFunction;
    for (const Attempt &attempt : round)
      if (const std::optional<std::string> obstacle = obstacleTo(attempt, selection, *results, sites))
        attempt.score().error = *obstacle;
      else
        byFunction[attempt.group->function].push_back(attempt);
    for (const auto &[function, attempts] : byFunction) {
      const auto rows = llvm::map_range(attempts, std::mem_fn(&Attempt::row));
      const size_t place = versions.add(function, results->output, {rows.begin(), rows.end()}, costs);
      for (const Attempt &attempt : attempts)
        made.emplace_back(attempt).place = place;
    }
  }
  versions.estimate();
  for (const Attempt &attempt : made)
    attempt.score() = versions.scoreOf(attempt.group->function, *attempt.place, attempt.row);
  llvm::for_each(llvm::make_pointee_range(groups), scoreWholeGroup);
}

} // namespace loupe::engine

#include "engine/serve/Trials.h"

#include "report/RowCycles.h"

#include <deque>

namespace loupe::engine {
namespace {

/// In one layer, each costs a round for each of its candidates.
constexpr size_t mostSitesApart = 4;
constexpr int wholeFunction = -1;

/// Versions of functions, priced beside the one that they were made from.
class Entrants {
public:
  explicit Entrants(const Arena &arena) : arena(arena) {}

  /// The row whose cycles tell what a contest gains.
  int rowOf(const Contest &contest) {
    const analysis::Layering &layering = entryOf(contest.function).written;
    if (!layering.isModel() || arena.step(contest.candidates.front().step).invocation.transform->actsJointly)
      return wholeFunction;
    return rowAt(layering.layers, *contest.origins.begin()).value_or(wholeFunction);
  }

  /// Gives its place among that function's.
  size_t add(const FunctionId &id, const FileVersionPtr &document) {
    Entry &entry = entryOf(id);
    if (entry.compared.baselines.empty() || entry.compared.baselines.back().document != document) {
      const FunctionVersion &version =
          entry.compared.baselines.emplace_back(versionOf(document, id, entry.written));
      entry.report.baselines.push_back({.side = SideReport{.layers = version.layering->layers}});
    }
    return entry.compared.baselines.size() - 1;
  }

  void price() {
    std::vector<ComparedFunction *> all;
    for (auto &[id, entry] : entries)
      if (!entry.compared.baselines.empty())
        all.push_back(&entry.compared);
    estimateCosts(all, {arena.pricing.book, arena.pricing.terms, /*withAssembly=*/false}, [] {});
  }

  Score scoreOf(const FunctionId &id, size_t place, int row) const {
    const SideReport &before = entries.at(id).report.before,
                     &after = *entries.at(id).report.baselines[place].side;
    Score score;
    if (row != wholeFunction)
      score.cycles = ownCycles(before, after, row);
    else if (before.cost && after.cost)
      score.cycles = {before.cost->cycles, after.cost->cycles};
    score.lacksOriginal = row == wholeFunction ? !before.cost : !RowCycles(before).of(row);
    score.error = score.cycles ? "" : (score.lacksOriginal ? before : after).costError;
    score.assumed =
        after.cost ? after.cost->assumed : llvm::any_of(after.layers, std::mem_fn(&Layer::assumed));
    return score;
  }

private:
  struct Entry {
    analysis::Layering written;
    ComparedFunction compared;
    FunctionReport report;
  };

  FunctionVersion versionOf(const FileVersionPtr &document, const FunctionId &id,
                            const analysis::Layering &written) const {
    FunctionVersion version{document, document->function(id)};
    version.layering = std::make_shared<analysis::Layering>(
        document.get() == &arena.input ? written : analysis::layersByOrigin(version.text(), written));
    return version;
  }

  Entry &entryOf(const FunctionId &id) {
    const auto [found, isNew] = entries.try_emplace(id);
    Entry &entry = found->second;
    if (isNew) {
      entry.written = analysis::layersOf({arena.input.function(id)->op, &arena.input});
      const FunctionVersion before = versionOf(arena.start, id, entry.written);
      entry.report = {.id = id, .profiled = true, .before = {.layers = before.layering->layers}};
      entry.compared = {.before = before, .after = before, .report = &entry.report};
    }
    return entry;
  }

  const Arena &arena;
  std::map<FunctionId, Entry> entries;
};

struct Attempt {
  Contest *contest;
  size_t candidate;
  int row;
  /// As `Entrants::add` gave it.
  std::optional<size_t> place;

  Score &score() const { return contest->scores[candidate]; }
};
using Round = std::vector<Attempt>;

/// Contests that share a row, or that the whole function tells of, take turns.
std::deque<Round> roundsOf(llvm::MutableArrayRef<Contest> contests, Entrants &entrants) {
  std::deque<Round> rounds;
  std::map<std::pair<FunctionId, int>, size_t> nextInRow;
  for (const bool whole : {false, true})
    for (Contest &contest : contests) {
      const int row = entrants.rowOf(contest);
      if ((row == wholeFunction) != whole)
        continue;
      contest.scores.assign(contest.candidates.size(), {});
      size_t &next = nextInRow[{contest.function, row}];
      for (const size_t candidate : llvm::seq(contest.candidates.size())) {
        rounds.resize(std::max(rounds.size(), next + 1));
        rounds[next++].push_back({&contest, candidate, row});
      }
      size_t &afterRows = nextInRow[{contest.function, wholeFunction}];
      afterRows = std::max(afterRows, next);
    }
  return rounds;
}

StepList stepsOf(const Arena &arena, const Round &round) {
  StepList list = arena.list;
  for (PlannedStep &step : llvm::MutableArrayRef(list.steps).slice(arena.firstStep, arena.stepCount)) {
    step.filter.origins.emplace();
    step.choices.emplace();
    step.lacksFastMath = false;
  }
  for (const Attempt &attempt : round) {
    const Candidate &candidate = attempt.contest->candidates[attempt.candidate];
    PlannedStep &step = list.steps[arena.firstStep + candidate.step];
    for (const int64_t origin : attempt.contest->origins) {
      step.filter.origins->insert(origin);
      (*step.choices)[origin] = {candidate.options};
    }
  }
  return list;
}

/// Why the attempt was not made, if it was not.
std::optional<std::string> obstacleTo(const Attempt &attempt, const Arena &arena, const Chain &chain,
                                      const std::multimap<int64_t, const Site *> &sites) {
  const Contest &contest = *attempt.contest;
  if (chain.failures.contains(contest.function.part))
    return chain.failures.at(contest.function.part).message;
  std::string reason = "another step took its site";
  for (const int64_t origin : contest.origins)
    for (const auto &[begin, site] : llvm::make_range(sites.equal_range(origin))) {
      if (site->transform != arena.step(contest.candidates[attempt.candidate].step).spec.name)
        continue;
      if (site->applies)
        return chain.output->function(contest.function) ? std::nullopt
                                                        : std::optional("the function is removed");
      reason = *site->reason;
    }
  return reason;
}

/// Where one candidate takes over the layer's fill, those that leave it pay for it.
void chargeForFill(Contest &contest) {
  int64_t withFill = 0;
  for (const Score &score : contest.scores)
    if (score.cycles)
      withFill = std::max(withFill, score.cycles->before);
  for (Score &score : contest.scores)
    if (score.cycles)
      score.cycles = {withFill, score.cycles->after + withFill - score.cycles->before};
}

} // namespace

std::vector<Contest> gatherContests(const Arena &arena, std::vector<Contest> sites) {
  std::erase_if(sites, [&](const Contest &it) {
    return it.candidates.empty() || !arena.input.function(it.function) || !arena.start->function(it.function);
  });
  Entrants entrants(arena);
  std::map<std::tuple<FunctionId, int, size_t>, std::vector<Contest *>> alike;
  for (Contest &site : sites)
    alike[{site.function, entrants.rowOf(site), site.candidates.back().step}].push_back(&site);
  for (const auto &[key, members] : alike)
    if (members.size() > mostSitesApart || arena.step(std::get<2>(key)).invocation.transform->actsJointly)
      for (Contest *other : llvm::drop_begin(members)) {
        members.front()->origins.merge(other->origins);
        // One that only some of the sites can take would leave the others as written.
        std::erase_if(members.front()->candidates, [&](const Candidate &it) {
          return !llvm::is_contained(other->candidates, it) && &it != &members.front()->candidates.back();
        });
      }
  std::erase_if(sites, [](const Contest &it) { return it.origins.empty(); });
  return sites;
}

void score(const Arena &arena, llvm::MutableArrayRef<Contest> contests) {
  Entrants entrants(arena);
  Round made;
  for (std::deque<Round> rounds = roundsOf(contests, entrants); !rounds.empty(); rounds.pop_front()) {
    Round &round = rounds.front();
    llvm::Expected<Chain> chain = runChain(arena.input, arena.start, stepsOf(arena, round));
    if (!chain) {
      // One failure stops the whole round, so its halves are tried apart.
      const std::string error = llvm::toString(chain.takeError());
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
    for (const Site &site : chain->sites)
      sites.emplace(site.range.begin, &site);
    for (Attempt &attempt : round)
      if (const std::optional<std::string> obstacle = obstacleTo(attempt, arena, *chain, sites))
        attempt.score().error = *obstacle;
      else
        made.emplace_back(attempt).place = entrants.add(attempt.contest->function, chain->output);
  }
  entrants.price();
  for (const Attempt &attempt : made)
    attempt.score() = entrants.scoreOf(attempt.contest->function, *attempt.place, attempt.row);
  llvm::for_each(contests, chargeForFill);
}

std::map<FunctionId, CycleChange> totalsOf(const Arena &arena, const std::set<FunctionId> &functions) {
  std::map<FunctionId, CycleChange> totals;
  const std::optional<Chain> chain =
      functions.empty() ? std::nullopt
                        : llvm::expectedToOptional(runChain(arena.input, arena.start, arena.list));
  if (!chain)
    return totals;
  Entrants entrants(arena);
  for (const FunctionId &id : functions)
    entrants.add(id, chain->output);
  entrants.price();
  for (const FunctionId &id : functions)
    if (const std::optional<CycleChange> cycles = entrants.scoreOf(id, 0, wholeFunction).cycles)
      totals[id] = *cycles;
  return totals;
}

} // namespace loupe::engine

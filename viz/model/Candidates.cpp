#include "viz/model/Candidates.h"

#include "report/RowCycles.h"
#include "viz/model/Phrases.h"

namespace loupe::view {

SitesByRow sitesByRow(const FunctionReport &function, llvm::ArrayRef<Site> sites) {
  SitesByRow byRow;
  for (const Site &site : sites)
    if (const std::optional<int> row =
            site.functionId == function.id ? rowAt(function.before.layers, site.range.begin) : std::nullopt)
      byRow[*row].push_back(&site);
  return byRow;
}

int64_t savingOf(const Site &site) { return site.cycles ? site.cycles->before - site.cycles->after : 0; }

bool isBetter(const Site &site, const Site &other) {
  const auto worthOf = [](const Site &it) {
    return std::tuple(it.applies && !it.needsFastMath, it.cycles.has_value(), savingOf(it));
  };
  return worthOf(site) > worthOf(other);
}

const Site *bestOf(llvm::ArrayRef<const Site *> sites) {
  const auto *best = llvm::min_element(sites, [](const Site *a, const Site *b) { return isBetter(*a, *b); });
  return best != sites.end() && (*best)->applies && !(*best)->needsFastMath ? *best : nullptr;
}

std::vector<Toned> otherCandidates(std::vector<const Site *> sites, const Site *best, std::string_view cpu) {
  std::ranges::stable_sort(sites, [](const Site *a, const Site *b) { return isBetter(*a, *b); });
  std::vector<Toned> sentences;
  for (const Site *site : sites) {
    const std::string name =
        site->transform + (site->line == sites.front()->line ? "" : " on line " + std::to_string(site->line));
    if (site->cycles && site->cyclesWithFoldedWeights)
      sentences.push_back({name + withOptionNames(" with --fold-weights: ") +
                           cycleChange(site->cycles->before, *site->cyclesWithFoldedWeights)});
    if (site == best)
      continue;
    if (site->cycles)
      sentences.push_back({name + withOptionNames(site->needsFastMath ? " with --fast-math: " : ": ") +
                           cycleChange(site->cycles->before, site->cycles->after)});
    else if (site->applies)
      sentences.push_back({name + " applies"});
    else if (const std::string reason = reasonOf(*site, cpu);
             llvm::StringRef(reason).starts_with_insensitive(name))
      sentences.push_back({reason, Tone::Muted});
    else
      sentences.push_back({"not " + name + ": " + reason, Tone::Muted});
  }
  return sentences;
}

} // namespace loupe::view

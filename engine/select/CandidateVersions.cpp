#include "engine/select/CandidateVersions.h"

#include "report/RowCycles.h"

namespace loupe::engine {

size_t CandidateVersions::add(const FunctionId &id, const FileVersionPtr &document, const std::set<int> &rows,
                              const CostContext &context) {
  Entry &entry = entryOf(id);
  const Version &added = entry.candidates.emplace_back(versionOf(document, id, entry.written));
  WantedRows wanted;
  if (!rows.contains(wholeFunction)) {
    const std::vector<int> all = withReplacedGroups(rows, entry.before.cost, {&added.cost});
    wanted.emplace(all.begin(), all.end());
  }
  if (!estimator)
    estimator.emplace(context);
  estimator->startEarly(added.function, entry.before.function, wanted);
  return entry.candidates.size() - 1;
}

void CandidateVersions::estimate() {
  std::vector<CostQuery> queries;
  for (auto &[id, entry] : entries) {
    if (entry.candidates.empty())
      continue;
    CostQuery &query = queries.emplace_back(&entry.before.function);
    for (Version &version : entry.candidates)
      query.versions.emplace_back(&version.function, &version.cost);
    query.versions.emplace_back(&entry.before.function, &entry.before.cost);
  }
  if (estimator)
    estimator->run(queries);
}

Score CandidateVersions::scoreOf(const FunctionId &id, size_t index, int row) const {
  const FunctionCost &before = entries.at(id).before.cost, &after = entries.at(id).candidates[index].cost;
  Score score;
  if (row != wholeFunction)
    score.cycles = groupCycles(before, after, row);
  else if (before.cost && after.cost)
    score.cycles = {before.cost->cycles, after.cost->cycles};
  score.lacksOriginal = row == wholeFunction ? !before.cost : !RowCycles(before).of(row);
  score.error = score.cycles ? "" : (score.lacksOriginal ? before : after).costError;
  score.assumed = after.cost ? after.cost->assumed : llvm::any_of(after.layers, std::mem_fn(&Layer::assumed));
  score.isOfLayers = row != wholeFunction && after.isByLayer;
  return score;
}

std::vector<int> CandidateVersions::rowsFusedInto(const FunctionId &id, size_t index, int row) const {
  const Entry &entry = entries.at(id);
  const FunctionCost &after = entry.candidates[index].cost;
  std::vector<int> rows = withReplacedGroups({row}, entry.before.cost, {&after});
  // Of several transposes that go together, the first takes the others.
  const bool isGone = std::ranges::count(after.layers, row, &Layer::row) == 0;
  std::erase_if(rows, [&](int other) { return other == row || (isGone && other < row); });
  return rows;
}

CandidateVersions::Version CandidateVersions::versionOf(const FileVersionPtr &document, const FunctionId &id,
                                                        const analysis::Layering &written) const {
  FunctionVersion version{document, document->function(id)};
  version.layering = std::make_shared<analysis::Layering>(
      document.get() == &input ? written : analysis::layersByOrigin(version.text(), written));
  return {version, {.layers = version.layering->layers}};
}

CandidateVersions::Entry &CandidateVersions::entryOf(const FunctionId &id) {
  const auto [found, isNew] = entries.try_emplace(id);
  Entry &entry = found->second;
  if (isNew) {
    entry.written = analysis::layersOf({input.function(id)->op, &input});
    entry.before = versionOf(start, id, entry.written);
  }
  return entry;
}

} // namespace loupe::engine

#include "gui/model/SitesModel.h"

#include "gui/model/Strings.h"
#include "support/text/Numbers.h"

#include <set>

namespace loupe::gui {

void SitesModel::show(ReportPtr listing, const Catalog *catalog, llvm::function_ref<int(int)> sourceLineOf) {
  beginResetModel();
  shown = std::move(listing);
  rows.clear();
  std::map<std::string, QString> titles;
  if (catalog)
    for (const TransformInfo &transform : catalog->transforms)
      titles[transform.name] = qs(transform.title);
  auto titleOf = [&](const std::string &name) { return titles.contains(name) ? titles[name] : qs(name); };

  std::map<std::string, int64_t> applicable;
  std::set<int64_t> ops;
  std::vector<Row> sites;
  if (shown)
    for (const Site &site : shown->sites) {
      if (sites.empty() || sites.back().site->functionId != site.functionId)
        sites.push_back({.title = qs(view::nameOf(site.function, site.functionId)), .heading = true});
      sites.push_back({.title = titleOf(site.transform), .site = &site, .line = sourceLineOf(site.line)});
      applicable[site.transform] += site.applies ? 1 : 0;
      if (site.applies)
        ops.insert(site.range.begin);
    }
  if (ops.size() > 1) {
    rows.push_back({.title = tr("Whole file"), .heading = true});
    for (const auto &[name, count] : applicable)
      if (count > 1)
        rows.push_back({.title = titleOf(name), .transform = name, .count = count});
    rows.insert(rows.begin() + 1, {.title = tr(bestTitle), .count = std::ssize(ops)});
  }
  std::ranges::move(sites, std::back_inserter(rows));
  std::vector<Row> suggestions;
  for (const SuggestedStep &suggestion :
       shown ? llvm::ArrayRef(shown->offers) : llvm::ArrayRef<SuggestedStep>())
    if (suggestions.empty() || suggestions.back().suggestion->step != suggestion.step)
      suggestions.push_back({.title = qs(suggestion.title),
                             .suggestion = &suggestion,
                             .line = sourceLineOf(suggestion.range.line)});
  if (!suggestions.empty())
    suggestions.insert(suggestions.begin(), {.title = tr("Steps in the text"), .heading = true});
  rows.insert(rows.begin(), suggestions.begin(), suggestions.end());
  if (rows.empty() && shown && !shown->failure)
    rows.push_back({.title = tr("No op here is a site"), .heading = true});
  sortSites(std::identity());
  endResetModel();
}

void SitesModel::sortSites(llvm::function_ref<const Site &(const Site &)> estimated) {
  const auto isBetter = [&](const Site *a, const Site *b) {
    return view::isBetter(estimated(*a), estimated(*b));
  };
  for (auto begin = rows.begin();
       (begin = std::find_if(begin, rows.end(), std::mem_fn(&Row::site))) != rows.end();) {
    const auto end = std::find_if_not(begin, rows.end(), std::mem_fn(&Row::site));
    std::stable_sort(begin, end, [&](const Row &a, const Row &b) { return isBetter(a.site, b.site); });
    std::map<int64_t, size_t> placeOfOp;
    for (const Row &row : std::ranges::subrange(begin, end))
      placeOfOp.try_emplace(row.site->range.begin, placeOfOp.size());
    std::ranges::stable_sort(begin, end, {},
                             [&](const Row &it) { return placeOfOp.at(it.site->range.begin); });
    for (const Site *above = nullptr; begin != end; above = (begin++)->site)
      begin->isAlternative = above && above->range.begin == begin->site->range.begin;
  }
}

void SitesModel::noteGains(const Report &report) {
  std::map<std::pair<std::string, int64_t>, const Site *> gains;
  for (const Site &site : report.sites)
    if (site.cycles)
      gains[{site.transform, site.range.begin}] = &site;
  std::map<FunctionId, std::string> marks;
  for (const FunctionReport &function : report.functions)
    marks[function.id] = view::assumedMark(function);
  for (Row &row : rows)
    if (const auto found = row.site ? gains.find({row.site->transform, row.site->range.begin}) : gains.end();
        found != gains.end())
      row.gain = qs(amountChange(found->second->cycles->before, found->second->cycles->after) +
                    marks[row.site->functionId]);
  if (gains.empty() || rows.empty())
    return;
  emit dataChanged(index(0), index(rowCount() - 1), {GainRole});
  if (!view::isProfile(report))
    return;
  beginResetModel();
  sortSites([&](const Site &it) -> const Site & {
    const auto found = gains.find({it.transform, it.range.begin});
    return found == gains.end() ? it : *found->second;
  });
  endResetModel();
}

StepChoice SitesModel::choiceAt(const QModelIndex &index) const {
  const Row &row = rows[index.row()];
  if (row.suggestion)
    return {{row.suggestion->step}};
  if (row.site)
    return choiceFor(*shown, *row.site);
  return row.transform.empty() ? StepChoice{} : StepChoice{{{.name = row.transform}}};
}

QModelIndex SitesModel::indexOf(const StepChoice &choice) const {
  for (const auto &[position, row] : llvm::enumerate(rows))
    if (row.suggestion && choice == StepChoice{{row.suggestion->step}})
      return index(static_cast<int>(position));
  if (!shown || choice.profile || (!choice.steps.empty() && !choice.onlyTransform()))
    return {};
  const std::string name =
      choice.steps.empty() || choice.steps.front().name == bestStep ? "" : choice.steps.front().name;
  const Site *site = choice.site ? findSite(*shown, *choice.site) : nullptr;
  auto row = std::ranges::find_if(rows, [&](const Row &each) {
    return choice.site ? site && each.site == site : each.count > 0 && each.transform == name;
  });
  // A transform with one site has no entry for the whole file.
  if (row == rows.end() && !choice.site)
    row = std::ranges::find_if(rows, [&](const Row &each) {
      return each.site && each.site->applies && each.site->transform == name;
    });
  return row == rows.end() ? QModelIndex() : index(static_cast<int>(row - rows.begin()));
}

int SitesModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows.size());
}

QVariant SitesModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const Row &row = rows[index.row()];
  switch (role) {
  case Qt::DisplayRole:
    return row.title;
  case LayerRole:
    return row.site && !row.isAlternative ? qs(row.site->layer) : QString();
  case AlternativeRole:
    return row.isAlternative;
  case HeadingRole:
    return row.heading;
  case GainRole:
    return row.gain;
  case DetailRole:
    if (row.suggestion)
      return tr("line %1").arg(row.line);
    if (row.site)
      return tr("line %1 · %2").arg(row.line).arg(qs(row.site->op));
    return row.heading ? QString() : qs(counted(row.count, "site"));
  case ReasonRole:
    if (row.suggestion)
      return qs(row.suggestion->reason.value_or(""));
    return row.site && row.site->reason ? qs(*row.site->reason) : QString();
  case Qt::ToolTipRole:
    return plainTip(row.heading || row.suggestion ? row.title : data(index, DetailRole).toString());
  default:
    return {};
  }
}

Qt::ItemFlags SitesModel::flags(const QModelIndex &index) const {
  // A site that is declined can still be chosen, as an option may lift the reason.
  return index.isValid() && !rows[index.row()].heading ? QAbstractListModel::flags(index) : Qt::NoItemFlags;
}

} // namespace loupe::gui

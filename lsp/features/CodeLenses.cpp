#include "lsp/features/CodeLenses.h"

#include "viz/model/Measurements.h"
#include "viz/model/Phrases.h"

namespace loupe::lsp {
namespace {

json::Value plainLabel(std::string title) {
  return json::Object{{"title", std::move(title)}, {"command", ""}};
}

llvm::Expected<std::string> gainOf(Engine &engine, const Target &target) {
  OpenText &document = *target.subject.document;
  const std::string key =
      llvm::formatv("{0} {1} {2}", target.subject.costKey(), spell(target.step), target.offset.value_or(-1));
  if (const auto known = document.lensTitles.find(key))
    return *known;
  llvm::Expected<Report> report = engine.run(target, {.cost = true, .callers = false, .assembly = false});
  if (!report)
    return report.takeError();
  if (report->functions.empty())
    return *document.lensTitles.keep(key, "preview");
  const FunctionReport &function = report->functions.front();
  const view::Toned gain =
      view::isMeasured(function) ? view::measuredHeadline(function) : view::headline(function, report->cpu);
  const std::string transposes = view::transposeChange(function);
  const bool isNews = !transposes.empty() && !llvm::StringRef(gain.text).contains(transposes);
  return *document.lensTitles.keep(key, gain.text + (isNews ? " · " + transposes : ""));
}

} // namespace

llvm::Expected<json::Array> codeLenses(Engine &engine, const Editor &editor, const RequestContext &subject) {
  llvm::Expected<Engine::Survey> survey = engine.survey(subject);
  if (!survey)
    return survey.takeError();
  const auto &[catalog, report] = *survey;

  const SiteTargets targets(subject, *report);
  json::Array lenses;
  for (const SuggestedStep &suggestion : report->offers) {
    const Position start = subject.document->text.positionOf(suggestion.range.begin);
    lenses.push_back(
        json::Object{{"range", rangeJson(start, start)},
                     {"command", suggestion.reason
                                     ? plainLabel(suggestion.title + " can't be shown: " + *suggestion.reason)
                                     : targets.of(suggestion).previewCommand(suggestion.title, editor)}});
  }
  // The lenses of one op share a line, whose end may be out of view.
  auto sites = llvm::to_vector(llvm::make_pointer_range(report->sites));
  std::ranges::stable_sort(sites, {},
                           [&](const Site *it) { return std::pair(it->range.begin, rankOf(*catalog, *it)); });
  for (const Site &site : llvm::make_pointee_range(sites)) {
    // The lens of the suggested step already covers this site.
    if (llvm::any_of(report->offers, [&](const SuggestedStep &it) { return it.range == site.range; }))
      continue;
    const Position start = subject.document->text.positionOf(site.range.begin);
    json::Object lens{{"range", rangeJson(start, start)}};
    if (site.applies)
      lens["data"] = targets.at(site, {.name = site.transform}).asJson();
    else
      lens["command"] =
          plainLabel(titleOf(*catalog, site.transform) + " does not apply: " + site.reason.value_or(""));
    lenses.push_back(std::move(lens));
  }
  return lenses;
}

llvm::Expected<json::Value> resolveLens(Engine &engine, const Editor &editor, const Target &target,
                                        json::Object lens) {
  if (target.subject.document->superseded)
    return textChanged();
  std::shared_ptr<const Catalog> catalog;
  if (llvm::Error error = engine.catalog().moveInto(catalog))
    return error;
  const std::string title = titleOf(*catalog, target.step.name);
  if (llvm::Expected<std::string> gain = gainOf(engine, target))
    lens["command"] = target.previewCommand(title + ": " + *gain, editor);
  else
    lens["command"] = plainLabel(title + " failed: " + messageOf(gain.takeError()));
  return lens;
}

} // namespace loupe::lsp

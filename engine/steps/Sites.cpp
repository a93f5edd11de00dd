#include "engine/steps/Sites.h"

namespace loupe::engine {

bool isNamed(const Function &function, llvm::StringRef name) {
  return function.name == name || llvm::join(function.id.path, "::") == name ||
         llvm::join(function.id.path, "::@") == name;
}

SiteFilter resolveSelection(const FileVersion &input, const Selection &selection,
                            llvm::ArrayRef<passes::Invocation> invocations) {
  SiteFilter filter;
  if (selection.function) {
    filter.functions.emplace();
    for (const Function &function : input.functions())
      if (isNamed(function, *selection.function))
        filter.functions->insert(function.id);
  }
  if (!selection.line)
    return filter;

  std::vector<Span> covering;
  for (const passes::Invocation &invocation : invocations)
    for (const FoundSite &site : findSites(input, *invocation.transform, filter))
      if (const Range range = input.lines().range(site.origin.begin, site.origin.end);
          range.line <= *selection.line && *selection.line <= range.endLine)
        covering.push_back(site.origin);
  filter.origins.emplace();
  for (Span span : covering)
    if (llvm::none_of(covering,
                      [&](Span inner) { return inner.begin != span.begin && span.contains(inner.begin); }))
      filter.origins->insert(span.begin);
  return filter;
}

std::vector<FoundSite> findSites(const FileVersion &document, const passes::Transform &transform,
                                 const SiteFilter &filter) {
  std::vector<FoundSite> sites;
  for (const Function &function : document.functions()) {
    if (!filter.admits(function.id))
      continue;
    function.op->walk([&](mlir::Operation *op) {
      if (!transform.isSite(op) || !document.rangeOf(op))
        return;
      // An op that a transform made with no location belongs to what is around it.
      std::optional<Span> origin;
      for (mlir::Operation *holder = op; holder && !origin; holder = holder->getParentOp())
        origin = document.originSpanOf(holder);
      if (origin && (!filter.origins || filter.origins->contains(origin->begin)))
        sites.push_back({&function, document.writtenOp(op), *origin});
    });
  }
  return sites;
}

Site describeSite(const FileVersion &input, const FileVersion &document, const FoundSite &site,
                  const passes::Transform &transform, const passes::Refusal &refusal) {
  const Range range = input.lines().range(site.origin.begin, site.origin.end);
  return {.transform = transform.name,
          .function = site.function->name,
          .op = document.spellingOf(site.op).str(),
          .line = range.line,
          .range = range,
          .applies = !refusal,
          .reason = refusal,
          .functionId = site.function->id};
}

std::vector<Site> listSites(const FileVersion &input, llvm::ArrayRef<passes::Invocation> invocations,
                            const SiteFilter &filter, bool withVariants) {
  std::vector<Site> sites;
  for (const passes::Invocation &invocation : invocations) {
    const passes::Transform &transform = *invocation.transform;
    passes::Memo memo;
    for (const FoundSite &found : findSites(input, transform, filter)) {
      sites.push_back(
          describeSite(input, input, found, transform, transform.match(found.op, invocation.settings, memo)));
      if (!withVariants)
        continue;
      for (const StepSpec &variant : passes::variantsOf(transform)) {
        const passes::Refusal refusal =
            transform.match(found.op, withOptions(invocation, variant.options).settings, memo);
        sites.back().variants.push_back({spell(variant), !refusal, refusal});
      }
    }
  }
  llvm::stable_sort(sites, [](const Site &a, const Site &b) { return a.range.begin < b.range.begin; });
  return sites;
}

} // namespace loupe::engine

// What the user chose for a step, in a form that stays valid when the text is edited.
#pragma once

#include "report/SiteMark.h"

#include <QString>

namespace loupe::gui {

struct SiteKey {
  std::string transform;
  SiteMark mark;

  bool operator==(const SiteKey &) const = default;
};

struct StepChoice {
  /// If this is empty, every transform runs.
  std::vector<StepSpec> steps;
  /// Without a site, the step runs on the whole file.
  std::optional<SiteKey> site;
  /// A profile rewrites nothing, and estimates the text as written.
  bool profile = false;

  /// These return null unless the choice is exactly one such step.
  const StepSpec *onlyRunLine() const {
    return steps.size() == 1 && steps.front().kind == StepKind::RunLine ? &steps.front() : nullptr;
  }
  const StepSpec *onlyTransform() const {
    return steps.size() == 1 && steps.front().kind == StepKind::Transform ? &steps.front() : nullptr;
  }

  bool operator==(const StepChoice &) const = default;
};

inline const Site *findSite(const Report &listing, const SiteKey &key) {
  const std::optional<int64_t> begin = follow(key.mark, marksOf(listing.sites));
  for (const Site &site : listing.sites)
    if (site.range.begin == begin && site.transform == key.transform)
      return &site;
  return nullptr;
}

/// The site's transform with its default options. `site` is one of the listing's.
inline StepChoice choiceFor(const Report &listing, const Site &site) {
  return {{{.name = site.transform}}, SiteKey{site.transform, marksOf(listing.sites).at(site.range.begin)}};
}

} // namespace loupe::gui

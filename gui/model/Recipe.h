// What the user chose for a step, in terms that outlast edits to the text.
#pragma once

#include "report/SiteMark.h"

#include <QString>

namespace loupe::gui {

struct SiteKey {
  std::string transform;
  SiteMark mark;

  bool operator==(const SiteKey &) const = default;
};

struct Recipe {
  /// With none, every transform runs.
  std::vector<StepSpec> steps;
  /// Without one, it runs over the whole file.
  std::optional<SiteKey> site;
  /// It rewrites nothing, and shows the text as it stands.
  bool profile = false;

  /// Null unless it is just one transform.
  const StepSpec *onlyTransform() const {
    return steps.size() == 1 && steps.front().kind == StepKind::Transform ? &steps.front() : nullptr;
  }

  bool operator==(const Recipe &) const = default;
};

inline const Site *findSite(const Report &listing, const SiteKey &key) {
  const std::optional<int64_t> begin = follow(key.mark, marksOf(listing.sites));
  for (const Site &site : listing.sites)
    if (site.range.begin == begin && site.transform == key.transform)
      return &site;
  return nullptr;
}

/// The site's transform with its default options. `site` is one of the listing's.
inline Recipe recipeFor(const Report &listing, const Site &site) {
  return {{{.name = site.transform}}, SiteKey{site.transform, marksOf(listing.sites).at(site.range.begin)}};
}

} // namespace loupe::gui

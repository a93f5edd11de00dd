// What the user chose for a step, in terms that outlast edits to the text.
#pragma once

#include "report/Report.h"

#include <QString>

namespace loupe::gui {

struct SiteKey {
  std::string transform;
  FunctionId function;
  /// Among the sites of that transform in that function.
  int ordinal = 0;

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
  int ordinal = 0;
  for (const Site &site : listing.sites)
    if (site.transform == key.transform && site.functionId == key.function && ordinal++ == key.ordinal)
      return &site;
  return nullptr;
}

/// The site's transform with its default options. `site` is one of the listing's.
inline Recipe recipeFor(const Report &listing, const Site &site) {
  const auto ordinal = std::count_if(listing.sites.data(), &site, [&](const Site &earlier) {
    return earlier.transform == site.transform && earlier.functionId == site.functionId;
  });
  return {{{.name = site.transform}}, SiteKey{site.transform, site.functionId, static_cast<int>(ordinal)}};
}

} // namespace loupe::gui

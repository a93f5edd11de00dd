// What the user chose for a step, in terms that outlast edits to the text.
#pragma once

#include "report/Report.h"

#include <QString>

namespace loupe::gui {

struct SiteKey {
  std::string transform;
  std::string function;
  /// Among the sites of that transform in functions of that name.
  int ordinal = 0;

  bool operator==(const SiteKey &) const = default;
};

struct Recipe {
  /// Each is `NAME[:KEY=VALUE,...]`. With neither these nor a pipeline, every transform runs.
  std::vector<std::string> transforms;
  std::string pipeline;
  /// Without one, it runs over the whole file.
  std::optional<SiteKey> site;

  bool operator==(const Recipe &) const = default;
};

inline std::string transformOf(const std::string &spec) { return spec.substr(0, spec.find(':')); }

inline const Site *findSite(const Report &listing, const SiteKey &key) {
  int ordinal = 0;
  for (const Site &site : listing.sites)
    if (site.transform == key.transform && site.function == key.function && ordinal++ == key.ordinal)
      return &site;
  return nullptr;
}

/// The site's transform with its default options. `site` is one of the listing's.
inline Recipe recipeFor(const Report &listing, const Site &site) {
  const auto ordinal = std::count_if(listing.sites.data(), &site, [&](const Site &earlier) {
    return earlier.transform == site.transform && earlier.function == site.function;
  });
  return {{site.transform}, "", SiteKey{site.transform, site.function, static_cast<int>(ordinal)}};
}

} // namespace loupe::gui

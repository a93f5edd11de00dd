// The changes that no function's report shows: those to a global or a declaration that no function uses, and
// to a module's attributes.
#pragma once

#include "engine/document/FileVersion.h"

namespace loupe::engine {

struct PlacedModuleChange : ModuleChange {
  std::optional<int64_t> origin;

  Rewrite asRewrite(int line) const;
};

/// Parts are paired by their number, so two files must have equally many.
std::vector<PlacedModuleChange> changesOutsideFunctions(const FileVersion &before, const FileVersion &after);

} // namespace loupe::engine

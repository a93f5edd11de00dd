// The changes that no function's report shows: those to a global or a declaration that no function uses, and
// to a module's attributes.
#pragma once

#include "engine/document/FileVersion.h"

namespace loupe::engine {

struct ModuleChange {
  /// The op's symbol, or else its name.
  FunctionId id;
  std::string op;
  Change change = Change::Changed;
  /// On the before side, unless it was added.
  Range range;
  std::optional<int64_t> origin;
  /// For constants of one type: how many elements differ, and the first.
  std::string detail;

  /// "the memref.global @table was removed".
  std::string describe() const;
  Rewrite asRewrite(int line) const;
};

/// Parts are paired by their number, so two files must have equally many.
std::vector<ModuleChange> changesOutsideFunctions(const FileVersion &before, const FileVersion &after);

} // namespace loupe::engine

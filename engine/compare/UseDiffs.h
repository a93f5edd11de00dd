// Shows what changed in the things that a function uses, each around its first difference.
#pragma once

#include "engine/document/FileVersion.h"

namespace loupe::engine {

/// How the constants that two globals hold differ. Empty unless both spell out numbers of one type.
std::string differingElements(mlir::Operation *was, mlir::Operation *is);

class UseDiffs {
public:
  /// The lines of each changed use are appended to `diff`, under a heading.
  UseDiffs(const FileVersion &before, const FileVersion &after, std::vector<DiffLine> &diff)
      : before(before), after(after), diff(diff) {}

  /// These take the same symbol on the two sides.
  void addSymbol(mlir::Operation *was, mlir::Operation *is);
  /// The aliases, resources and long constants in it that differ.
  void addValuesIn(mlir::Operation *was, mlir::Operation *is);

  bool isFull() const { return uses.size() >= mostUses; }
  std::vector<ChangedUse> take() { return std::move(uses); }

private:
  static constexpr size_t mostUses = 20;

  void addAliasesIn(mlir::Operation *was, mlir::Operation *is);
  void addWeightsIn(mlir::Operation *was, mlir::Operation *is);
  void add(ChangedUse use, std::vector<DiffLine> lines);

  const FileVersion &before;
  const FileVersion &after;
  std::vector<DiffLine> &diff;
  std::vector<ChangedUse> uses;
};

} // namespace loupe::engine

// Shows what changed in the things that a function uses, each around its first difference.
#pragma once

#include "engine/document/FileVersion.h"

namespace loupe::engine {

class UseDiffs {
public:
  /// Each thing's lines go on the end of `diff`, under a heading.
  UseDiffs(const FileVersion &before, const FileVersion &after, std::vector<DiffLine> &diff)
      : before(before), after(after), diff(diff) {}

  /// These take one written symbol, on each side.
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

// Whether a function changed, in itself or in anything that it uses: a callee, a global, an alias or a
// weight.
#pragma once

#include "engine/compare/Counterparts.h"

namespace loupe::engine {

/// In two versions of one file, any change to the text counts. In two files, only a change to the IR does.
enum class Sameness { OfText, OfIr };

class Changes {
public:
  Changes(const FileVersion &before, const FileVersion &after, llvm::ArrayRef<FunctionPair> pairs,
          Sameness sameness);

  /// These queries need a pair that has both sides.
  bool isChanged(FunctionPair pair) const { return symbolOf(pair).reachesChange; }
  bool isEdited(FunctionPair pair) const { return isEdited(symbolOf(pair)); }
  /// Returns the nearest changed uses, and appends their lines to `diff`.
  std::vector<ChangedUse> changedUses(FunctionPair pair, std::vector<DiffLine> &diff) const;

private:
  struct Symbol {
    mlir::Operation *before = nullptr;
    mlir::Operation *after = nullptr;
    bool differs = false;
    bool reachesChange = false;
    std::vector<size_t> uses;
    std::vector<size_t> users;
  };

  size_t add(mlir::Operation *was, mlir::Operation *is);
  const Symbol &symbolOf(FunctionPair pair) const {
    return symbols[indices.at({pair.before->op, pair.after->op})];
  }
  bool isEdited(const Symbol &symbol) const;

  const FileVersion &before;
  const FileVersion &after;
  std::vector<Symbol> symbols;
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Operation *>, size_t> indices;
};

} // namespace loupe::engine

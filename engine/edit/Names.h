// Names the values of the ops that must be printed: as the user did where it can, and else after the op.
#pragma once

#include "engine/edit/Alignment.h"

#include <llvm/ADT/DenseSet.h>

namespace loupe::engine {

class Names {
public:
  Names(const Draft &draft, const Alignment &alignment, std::string_view text);

  /// A value of the draft, as a use: `%sum` or `%r#1`.
  std::string use(mlir::Value value) const;
  /// An op's results, as they stand before its `=`: `%a, %b` or `%r:2`.
  std::string definition(mlir::Operation *op) const;

private:
  struct Name {
    llvm::StringRef base;
    /// The N of `%r#N`, or -1.
    int index = -1;
  };
  /// The names in use under one op that is isolated from above.
  struct Scope {
    /// Maps each name in use to the next suffix to try.
    llvm::StringMap<unsigned> taken;
    llvm::DenseSet<std::pair<llvm::StringRef, mlir::Region *>> definedIn;
    llvm::DenseSet<std::pair<llvm::StringRef, mlir::Region *>> definedBelow;
  };

  std::optional<Name> written(mlir::Value original) const;
  Scope &scopeOf(mlir::Region *region);
  static void define(Scope &scope, llvm::StringRef base, mlir::Region *region);
  bool inherit(mlir::ValueRange values, mlir::ValueRange originals);
  void inheritFromReplaced(mlir::Operation *op);
  void invent(mlir::Value value, llvm::StringRef hint);
  void inventAll(mlir::Operation *op);

  const Draft &draft;
  const Alignment &alignment;
  std::string_view text;
  /// A new value, to the original that kept ops used in its place.
  llvm::DenseMap<mlir::Value, mlir::Value> usedFor;
  llvm::DenseMap<mlir::Value, Name> given;
  std::map<mlir::Operation *, Scope> scopes;
};

} // namespace loupe::engine

// Tells which ops of a draft can keep their text, and which must be printed.
#pragma once

#include "engine/edit/Draft.h"

namespace loupe::engine {

/// What lies between two kept ops of a block.
struct Gap {
  /// `removed` holds original ops that appear in the text, and `added` holds ops of the draft.
  llvm::SmallVector<mlir::Operation *> removed;
  llvm::SmallVector<mlir::Operation *> added;
  /// The written original ops on either side, where there are any.
  mlir::Operation *previous = nullptr;
  mlir::Operation *next = nullptr;
};

struct Alignment {
  std::vector<Gap> gaps;
  /// The draft's ops whose text stays, but for the names of their operands; each with its original.
  std::vector<std::pair<mlir::Operation *, mlir::Operation *>> kept;
  /// Maps each value that a kept op defines to its original.
  llvm::DenseMap<mlir::Value, mlir::Value> keptValues;
};

Alignment align(const Draft &draft);

} // namespace loupe::engine

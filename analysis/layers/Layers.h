// Splits a function into its layers, and tells which layer of one side is which of another.
#pragma once

#include "analysis/compare/FunctionText.h"
#include "report/Report.h"

namespace loupe::analysis {

struct Layering {
  /// The layers have no cycles yet.
  std::vector<Layer> layers;
  /// For each layer, the outermost ops that do its work, in order. They stand at the top of the function, or
  /// in an op of an unknown dialect.
  std::vector<llvm::SmallVector<mlir::Operation *>> ops;

  /// Several layers were replaced by several others, and their pairing is only a guess.
  bool isGuessed = false;

  /// As `FunctionReport::isModel`.
  bool isModel() const;
  /// For each of the layers' `fusedRows`, the row of the layer that holds it.
  llvm::DenseMap<int, int> hostRows() const;
};

/// An op that only names, shapes or allocates what layers work on: a constant, a view, a `tensor.empty`.
bool isSupport(mlir::Operation *op);

/// Splits a function by itself. Each layer gets its own row.
Layering layersOf(FunctionText function);

/// Splits a later version of the input's function: each layer holds all the ops that an input layer became.
Layering layersByOrigin(FunctionText version, const Layering &input);

/// Splits the after side of a diff. Equal layers pair in order, and the rest join the layer they replace.
Layering layersByLikeness(FunctionText after, const Layering &before);

/// Equal for ops that differ only in which values they take from outside. `numbers` tells those apart that
/// are known, and `results` are the values that matter afterwards.
uint64_t hashOf(llvm::ArrayRef<mlir::Operation *> ops, llvm::DenseMap<mlir::Value, unsigned> numbers,
                llvm::ArrayRef<mlir::Value> results);

/// Sets `mark` on each layer whose ops are not those of its row in `other`.
void markDifferences(Layering &side, const Layering &other, bool Layer::*mark);

} // namespace loupe::analysis

// Splits a function into its layers, and tells which layer of one side is which of another.
#pragma once

#include "analysis/compare/FunctionText.h"
#include "report/Report.h"

namespace loupe::analysis {

struct Layering {
  /// Without their cycles.
  std::vector<Layer> layers;
  /// For each layer, the outermost ops that do its work, in order. They stand at the top of the function, or
  /// in an op of an unknown dialect.
  std::vector<llvm::SmallVector<mlir::Operation *>> ops;

  /// Several layers of the other side became others, and nothing tells which became which.
  bool isGuessed = false;

  /// As `FunctionReport::isModel`.
  bool isModel() const;
};

/// An op that only names, shapes or allocates what layers work on: a constant, a view, a `tensor.empty`.
bool isSupport(mlir::Operation *op);

/// Of a function by itself. Each layer is a row.
Layering layersOf(FunctionText function);

/// Of a later version of the input's function: each layer of the input is all that it became.
Layering layersByOrigin(FunctionText version, const Layering &input);

/// Of the after side of a diff. Equal layers pair in their order, and the rest go to the layer that they
/// replace.
Layering layersByLikeness(FunctionText after, const Layering &before);

/// Sets `mark` on each layer whose ops are not those of its row in `other`.
void markDifferences(Layering &side, const Layering &other, bool Layer::*mark);

} // namespace loupe::analysis

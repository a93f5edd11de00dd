// A rewrite leaves attributes on its ops that say what layer they are, so that the output reads as the same
// layers when it is opened again. No pass needs them.
#pragma once

#include "report/Report.h"

#include <mlir/IR/Operation.h>

namespace loupe::analysis {

/// `ops` are the working ops that the layer became, in order.
void markLayer(llvm::ArrayRef<mlir::Operation *> ops, const Layer &layer);
void removeLayerMarks(mlir::Operation *op);
bool isLayerMark(mlir::NamedAttribute attribute);

/// How many of the ops, from the first on, are one marked layer. 0 if the first starts none.
size_t markedLength(llvm::ArrayRef<mlir::Operation *> ops);

/// Returns whether the op starts a marked layer. If so, it fills in what `layer` lacks.
bool readLayerMark(mlir::Operation *op, Layer &layer);

} // namespace loupe::analysis

// What a layer is, in the words of those who write models.
#pragma once

#include "analysis/compare/FunctionText.h"
#include "report/Report.h"

namespace loupe::analysis {

/// The name of the op's result. It is empty for a printer's `%3`, which names nothing.
std::string resultLabelOf(mlir::Operation *op, const SourceMap &source);

void describeLayer(Layer &layer, llvm::ArrayRef<mlir::Operation *> ops, const SourceMap &source);

/// Whether it only permutes the dimensions of a tensor, in linalg or in TOSA.
bool transposesTensor(mlir::Operation *op);

} // namespace loupe::analysis

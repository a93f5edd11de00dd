// What a layer is, in the words of those who write models.
#pragma once

#include "analysis/compare/FunctionText.h"
#include "report/Report.h"

namespace loupe::analysis {

void describeLayer(Layer &layer, llvm::ArrayRef<mlir::Operation *> ops, const SourceMap &source);

} // namespace loupe::analysis

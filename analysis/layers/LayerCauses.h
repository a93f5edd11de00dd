// Says why a layer takes its cycles, from the lines of its assembly.
#pragma once

#include "report/Report.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe::analysis {

/// Sets the layer's cycles, causes, hot loop and lines. `own` are the indices of its lines of the assembly.
void explainLayer(Layer &layer, const Cost &cost, llvm::ArrayRef<int> own);

/// Adds up the causes of all layers.
std::vector<Cause> causesOf(llvm::ArrayRef<Layer> layers);

} // namespace loupe::analysis

// Decides which sides and layers a benchmark times, and gives their code its keys.
#pragma once

#include "engine/compare/ComparedFunctions.h"
#include "engine/cost/CostUnits.h"
#include "report/Request.h"

namespace loupe::engine {

/// Fills in `SideReport::keys` of each side that a benchmark would time.
void addCodeKeys(llvm::ArrayRef<ComparedFunction> subjects, const CostContext &context);

/// The sides must have their keys. A function that can't be compiled is left out with a warning, unless all
/// are.
llvm::Expected<EmittedCode> buildBenchmark(llvm::ArrayRef<ComparedFunction> subjects, const Request &request,
                                           const CostContext &context);

} // namespace loupe::engine

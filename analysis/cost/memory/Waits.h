// Turns cache traffic into stall cycles.
#pragma once

#include "analysis/cost/memory/Traffic.h"

namespace loupe::analysis::cost {

/// Returns the stall cycles of each instruction, indexed like `coreCycles`.
std::vector<double> waitsOf(llvm::ArrayRef<Stream> streams, llvm::ArrayRef<Scope> scopes,
                            llvm::ArrayRef<double> coreCycles, const Memory &memory);

} // namespace loupe::analysis::cost

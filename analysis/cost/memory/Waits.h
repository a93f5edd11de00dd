// What the core waits for, of the lines that its caches move.
#pragma once

#include "analysis/cost/memory/Traffic.h"

namespace loupe::analysis::cost {

/// For each instruction, as `coreCycles` is.
std::vector<double> waitsOf(llvm::ArrayRef<Stream> streams, llvm::ArrayRef<Scope> scopes,
                            llvm::ArrayRef<double> coreCycles, const Memory &memory);

} // namespace loupe::analysis::cost

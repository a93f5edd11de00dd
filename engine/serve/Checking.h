// The check stage: a verdict for each function, and for a difference, where it comes from.
#pragma once

#include "engine/serve/ComparedFunctions.h"

namespace loupe::engine {

/// `chain` is empty for a diff.
void checkResults(llvm::MutableArrayRef<ComparedFunction> subjects, const Chain &chain,
                  const Request &request, const Core &core);

} // namespace loupe::engine

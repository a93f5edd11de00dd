// The check stage: a verdict for each function, and for a difference, where it comes from.
#pragma once

#include "engine/serve/ComparedFunctions.h"

namespace loupe::engine {

/// `chain` is empty where the sides are not its start and its end.
void checkResults(llvm::MutableArrayRef<ComparedFunction> subjects, const Chain &chain,
                  const Request &request, const Core &core);

/// Checks each step of a log by itself too, as its ends are seldom alike enough to be run side by side.
/// `steps` has the subjects of each link.
void checkReplay(llvm::MutableArrayRef<ComparedFunction> subjects, const Chain &chain,
                 llvm::MutableArrayRef<std::vector<ComparedFunction>> steps, const Request &request,
                 const Core &core);

} // namespace loupe::engine

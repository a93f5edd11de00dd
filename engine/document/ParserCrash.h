// Finds where a text crashes MLIR's parser or verifier, by reading less and less of it in child processes.
#pragma once

#include "engine/text/Outline.h"
#include "report/Report.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace loupe::engine {

struct ReadTrial {
  /// Only so many functions, from the first, keep their bodies.
  size_t functions = 0;
  /// The part's text is cut off here.
  int64_t end = 0;
  bool verifies = true;
};

/// Nothing if `read` gets through the whole part. The error's offset is in `partText`.
std::optional<Diagnostic> findCrash(std::string_view partText, const text::Part &outline,
                                    llvm::function_ref<void(const ReadTrial &)> read);

} // namespace loupe::engine

// An op that needs a rank, given an unranked tensor. MLIR rejects some of these while parsing, so there is
// only the text to go by.
#pragma once

#include "report/Report.h"

namespace loupe::text {

/// If the error is in such an op, says so, and offers a `tensor.cast` to the rank that the op implies.
void explainUnranked(Diagnostic &diagnostic, std::string_view text);

} // namespace loupe::text

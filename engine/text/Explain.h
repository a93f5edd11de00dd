// Puts MLIR's messages in the user's words, where the text tells more than they do.
#pragma once

#include "report/Report.h"

namespace loupe::text {

/// Rewords an error on an unknown dialect, an older syntax or an unranked tensor, and adds the fix where
/// there is one. `diagnostic.range.begin` and the fix's edits are offsets in `text`.
void explain(Diagnostic &diagnostic, std::string_view text);

/// Why these bytes are not MLIR text, such as "is UTF-16"; nothing if they may be.
std::optional<std::string> whyNotText(std::string_view bytes);

} // namespace loupe::text

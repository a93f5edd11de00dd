// Keeps the user's data out of reports, which get shared. Data is the blob of a resource, or the elements of
// a constant that spells out more than `largestShownConstant` of them.
#pragma once

#include "support/text/Text.h"

namespace loupe {

inline constexpr int64_t largestShownConstant = 16;

/// Edits that replace each stretch of data by an ellipsis. The text may be MLIR, with its comments, or a
/// message that quotes MLIR. A literal that the text's end cuts off counts as data.
std::vector<Edit> dataElisionsIn(std::string_view text);

inline std::string elideData(std::string_view text) { return applyEdits(text, dataElisionsIn(text)); }

} // namespace loupe

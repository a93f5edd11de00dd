#pragma once

#include "engine/edit/Draft.h"

namespace loupe::engine {

/// The edits that make `text`, which is that of the draft's part, spell the draft. They replace the ops
/// that changed and the uses of values that did, and no other byte.
llvm::Expected<std::vector<Edit>> editsFor(const Draft &draft, std::string_view text,
                                           std::string_view lineEnd);

} // namespace loupe::engine

// A dump of one function lacks the globals and the callees that it uses, and a log may never show them.
#pragma once

#include "engine/document/FileVersion.h"

namespace loupe::engine {

/// This attribute marks each such declaration.
inline constexpr llvm::StringLiteral notInLog = "loupe.not_in_log";

/// The edits that declare each symbol that the text uses and lacks, with the type that its use gives it.
std::vector<Edit> declareMissingSymbols(std::string_view text, const FileVersion::Reading &how);

} // namespace loupe::engine

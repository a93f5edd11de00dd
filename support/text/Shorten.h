// Makes the user's text fit a label or a line.
#pragma once

#include <string>
#include <string_view>

namespace loupe {

/// At most `maxBytes` of `text` and an ellipsis for the rest, cut between characters. The end is kept too,
/// since that is where an op has its type.
std::string shortened(std::string_view text, size_t maxBytes);

/// Like `shortened`, but keeps the place where `text` first differs from `other`.
std::string shortenedAroundDifference(std::string_view text, std::string_view other, size_t maxBytes);

/// Symbols and file names can hold any bytes.
std::string validUtf8(std::string_view text);

/// Valid UTF-8 that any format can hold: control characters are spelled as MLIR spells them, `\0A`.
std::string printable(std::string_view text);

/// How many cells of a monospaced font printable text takes.
int columnsOf(std::string_view text);

} // namespace loupe

// Ties what another program prints to the text that it was given, through the `loc(...)` of each op.
#pragma once

#include "engine/text/Outline.h"
#include "support/text/Text.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>

namespace loupe::text {

/// What MLIR calls its standard input.
inline constexpr std::string_view toolInputName = "<stdin>";

/// Both count from 1. Nothing for a place outside the text.
std::optional<int64_t> offsetAt(const LineIndex &lines, int line, int column);

/// Blanks out what MLIR can't read or count: a byte order mark, or a lone CR. Offsets are kept.
std::string forTool(std::string_view text);

/// Blanks out each `loc(...)`, so that a parser gives each op its position in the text. Offsets are kept.
std::string withBlankLocations(std::string text);

struct Unlocated {
  std::string text;
  /// By the offset in `text` at which a `loc(...)` stood: the offset in the input that it named, if any.
  std::map<int64_t, std::optional<int64_t>> places;
};

/// Strips the locations from what `--mlir-print-debuginfo` printed for `input`.
Unlocated takeLocations(std::string_view printed, std::string_view input);

/// The whole text of each op, given where each op's name starts, in rising order. It needs no op's syntax:
/// an op ends where the next op, block or alias starts, or where its region ends.
std::vector<Span> spansOfOps(std::string_view text, llvm::ArrayRef<int64_t> names);

} // namespace loupe::text

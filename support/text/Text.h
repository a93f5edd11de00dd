// Places in a text, and changes to it. Offsets count the bytes as saved: byte order mark and CR included.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace loupe {

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

struct Range {
  int64_t begin = 0;
  int64_t end = 0;
  /// From 1. The column counts bytes, as MLIR's own messages do.
  int line = 0;
  int column = 0;
  int endLine = 0;

  bool operator==(const Range &) const = default;
};

struct Edit {
  int64_t begin = 0;
  int64_t end = 0;
  std::string text;

  bool operator==(const Edit &) const = default;
};

/// The pieces whose concatenation is the edited text. `edits` are sorted and do not overlap.
std::vector<std::string_view> editedPieces(std::string_view text, const std::vector<Edit> &edits);
std::string applyEdits(std::string_view text, const std::vector<Edit> &edits);
/// Whether the edited text is `text` again.
bool spellsTheSame(std::string_view text, const std::vector<Edit> &edits);

/// The edits that do to `text` what `first` and then `second` do. `between` is the text after `first`.
std::vector<Edit> composeEdits(const std::vector<Edit> &first, std::string_view between,
                               const std::vector<Edit> &second);

/// As in LSP and in MLIR's lexer, a line ends with LF, CRLF or a lone CR.
inline constexpr std::string_view lineEndBytes = "\r\n";
/// The offset of the next CR or LF, or else the text's size.
size_t endOfLine(std::string_view text, size_t offset);
size_t startOfLine(std::string_view text, size_t offset);
/// The line end that starts at the end of the line at `offset`; empty in the last line.
std::string_view lineEndAt(std::string_view text, size_t offset);
/// Returns the first line's line end, which new lines should use.
std::string_view lineEndOf(std::string_view text);

/// Finds lines by offset and offsets by line. The text must outlive it.
class LineIndex {
public:
  explicit LineIndex(std::string_view text);

  int lineCount() const { return static_cast<int>(starts.size()); }
  int lineAt(int64_t offset) const;
  int64_t startOf(int line) const { return starts[line - 1]; }
  /// Without its line end, and without the byte order mark.
  std::string_view textOf(int line) const;
  Range range(int64_t begin, int64_t end) const;

private:
  std::string_view text;
  std::vector<int64_t> starts;
};

} // namespace loupe

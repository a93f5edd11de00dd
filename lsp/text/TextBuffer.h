// Text that is addressed both as an editor does, in lines and UTF-16 units, and as MLIR does, in bytes.
#pragma once

#include "support/text/Text.h"

namespace loupe::lsp {

/// Both count from 0.
struct Position {
  int64_t line = 0;
  int64_t character = 0;

  auto operator<=>(const Position &) const = default;
};

struct TextEdit {
  Position start;
  Position end;
  std::string text;
};

/// Lines end at LF, CRLF or a lone CR. A byte order mark is a character like any other.
/// Takes any bytes and any numbers: a place past the end of a line or of the text means that end.
class TextBuffer {
public:
  explicit TextBuffer(std::string text);

  const std::string &bytes() const { return text; }
  /// The text's first line end, or LF.
  std::string_view lineEnd() const;

  /// A position inside a character means its start.
  int64_t offsetOf(Position position) const;
  /// An offset inside a character or a CRLF means its start.
  Position positionOf(int64_t offset) const;
  int64_t lineOf(int64_t offset) const;

  /// Between `character` in UTF-16 units and in bytes.
  Position toByteColumn(Position position) const;
  Position fromByteColumn(Position position) const;

  /// The same change in an editor's terms. It grows where it would split a character or a CRLF.
  TextEdit toTextEdit(const Edit &edit) const;
  void apply(const TextEdit &edit);

private:
  int64_t lineCount() const { return std::ssize(lineStarts); }
  std::string_view contentOf(int64_t line) const;
  /// The line starts in `(after, last]`.
  std::vector<int64_t> findLineStarts(int64_t after, int64_t last) const;

  std::string text;
  std::vector<int64_t> lineStarts;
};

} // namespace loupe::lsp

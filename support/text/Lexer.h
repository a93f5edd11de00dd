// Splits MLIR text into tokens, for all that reads text without parsing it. Any bytes are accepted.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace loupe {

/// A token is a string literal, a word (a keyword, an op name or a piece of a number), a name with its sigil
/// (`%a`, `@f`, `#map`, `!t`, `^bb0`), an arrow, a comment, or any other byte. It points into the text.
class Lexer {
public:
  enum Comments { SkipComments, KeepComments };

  explicit Lexer(llvm::StringRef text, size_t offset = 0, Comments comments = SkipComments)
      : text(text), at(offset), comments(comments) {}

  /// Empty at the end of the text. A comment comes without its line end.
  llvm::StringRef next();
  llvm::StringRef peek() const { return Lexer(*this).next(); }
  bool consume(llvm::StringRef token);
  /// If the next token opens a parenthesis, goes past the one that closes it.
  void skipParentheses();

  int64_t offsetOf(llvm::StringRef token) const { return token.data() - text.data(); }
  /// Just past the last token that was taken.
  int64_t offset() const { return static_cast<int64_t>(at); }

private:
  llvm::StringRef text;
  size_t at;
  Comments comments;
};

} // namespace loupe

#include "support/text/Lexer.h"

#include "support/text/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace loupe {
namespace {

using llvm::StringRef;

bool isInWord(char next) { return llvm::isAlnum(next) || next == '_' || next == '.' || next == '$'; }

/// Up to its closing quote, or else to the end of its line.
size_t lengthOfString(std::string_view text) {
  // `find` skips megabytes of weights at the speed of memory.
  for (size_t from = 1;;) {
    const size_t quote = std::min(text.find('"', from), text.size());
    if (const size_t lineEnd = endOfLine(text.substr(0, quote), from);
        lineEnd < quote || quote == text.size())
      return lineEnd;
    if ((quote - 1 - text.find_last_not_of('\\', quote - 1)) % 2 == 0)
      return quote + 1;
    from = quote + 1;
  }
}

size_t lengthOfToken(StringRef rest) {
  const StringRef tail = rest.drop_front();
  switch (rest.front()) {
  case '"':
    return lengthOfString(rest);
  case '/':
    return tail.starts_with("/") ? endOfLine(rest, 0) : 1;
  case '-':
    return tail.starts_with(">") ? 2 : 1;
  case '@':
    return 1 + tail.take_while(isInWord).size();
  case '%':
  case '^':
  case '#':
  case '!':
    if (!tail.empty() && llvm::isDigit(tail.front()))
      return 1 + tail.take_while(llvm::isDigit).size();
    return 1 + tail.take_while([](char it) { return isInWord(it) || it == '-'; }).size();
  default:
    return std::max<size_t>(1, std::ranges::find_if_not(rest, isInWord) - rest.begin());
  }
}

} // namespace

StringRef Lexer::next() {
  while (true) {
    while (at < text.size() && llvm::isSpace(text[at]))
      ++at;
    const StringRef rest = text.substr(at), token = rest.take_front(rest.empty() ? 0 : lengthOfToken(rest));
    at += token.size();
    if (comments == KeepComments || !token.starts_with("//"))
      return token;
  }
}

bool Lexer::consume(StringRef token) {
  Lexer ahead = *this;
  if (ahead.next() != token)
    return false;
  *this = ahead;
  return true;
}

void Lexer::skipParentheses() {
  for (int depth = consume("("); depth > 0;) {
    const StringRef token = next();
    depth = token.empty() ? 0 : depth + (token == "(") - (token == ")");
  }
}

} // namespace loupe

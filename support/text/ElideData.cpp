#include "support/text/ElideData.h"

#include "support/text/Lexer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loupe {
namespace {

using llvm::StringRef;

/// Whether a list of elements starts after `opener`: `dense<`, `sparse<`, `array<`, or an array attribute.
bool opensLiteral(StringRef before, char opener) {
  if (opener == '[')
    return before.ends_with("=") || before.ends_with("(");
  return opener == '<' &&
         (before.ends_with("dense") || before.ends_with("sparse") || before.ends_with("array"));
}

/// A blob is a string of hexadecimal digits, and the LLVM dialect spells an array of bytes as a string.
bool isDataString(StringRef before, StringRef literal) {
  if (literal.starts_with("\"0x"))
    return true;
  if (std::ssize(literal) <= largestShownConstant + 2)
    return false;
  if (before.consume_back("="))
    return before.rtrim().ends_with("value");
  const StringRef word = before.substr(before.find_last_of(" \t\r\n") + 1);
  return word.ends_with("constant(") || (word.starts_with("@") && word.ends_with("("));
}

/// Reads the elements that follow an opener, and gives the end of them if they are data.
std::optional<int64_t> endOfData(Lexer lexer) {
  int64_t elements = 0, end = lexer.offset();
  StringRef previous;
  for (int depth = 0;; end = lexer.offset()) {
    const StringRef token = lexer.next();
    if (token.empty())
      return elements > 0 ? std::optional(end) : std::nullopt;
    depth += (token == "[" || token == "(") - (token == "]" || token == ")");
    const bool isElement =
        llvm::isDigit(token.front()) || token.front() == '"' || token == "true" || token == "false";
    const bool isType = llvm::isAlpha(token.front()) && (previous == ":" || lexer.peek() == ":");
    if (depth < 0 || !(isElement || isType || StringRef("[](),:+-").contains(token.front())))
      return elements > largestShownConstant ? std::optional(end) : std::nullopt;
    // The sign of an exponent splits a number in two.
    const char beforeSign = token.size() == 1 && (token == "+" || token == "-") ? token.data()[-1] : ' ';
    if (beforeSign == 'e' || beforeSign == 'E')
      lexer.next();
    elements += token.starts_with("\"0x") ? largestShownConstant + 1 : isElement;
    previous = token;
  }
}

} // namespace

std::vector<Edit> dataElisionsIn(std::string_view whole) {
  const StringRef text = whole;
  std::vector<Edit> elisions;
  for (size_t at = 0; (at = text.find_first_of("<[\"", at)) != StringRef::npos; ++at) {
    const StringRef before = text.take_front(at).take_back(200).rtrim();
    std::optional<int64_t> end;
    if (text[at] != '"')
      end = opensLiteral(before, text[at]) ? endOfData(Lexer(text, at + 1)) : std::nullopt;
    else if (const StringRef literal = Lexer(text, at).next(); isDataString(before, literal))
      end = at + literal.size() - literal.ends_with("\"");
    if (end) {
      elisions.push_back({static_cast<int64_t>(at) + 1, *end, "…"});
      at = *end;
    }
  }
  return elisions;
}

} // namespace loupe

#include "engine/text/Tokens.h"

#include "support/text/Lexer.h"

namespace loupe::text {

using llvm::StringRef;

std::string_view trailingLocation(std::string_view op) {
  Lexer lexer(op);
  for (StringRef token; op.ends_with(')') && !(token = lexer.next()).empty();) {
    lexer.skipParentheses();
    if (token == "loc" && lexer.offset() == std::ssize(op))
      return op.substr(lexer.offsetOf(token));
  }
  return {};
}

void scanTokens(std::string_view text, llvm::function_ref<void(const ValueToken &)> onValue,
                llvm::function_ref<void(Span)> onComment) {
  Lexer lexer(text, 0, Lexer::KeepComments);
  for (StringRef token; !(token = lexer.next()).empty();) {
    const Span span = {lexer.offsetOf(token), lexer.offset()};
    if (onComment && token.starts_with("//"))
      onComment(span);
    if (!onValue || !token.starts_with("%"))
      continue;
    ValueToken value{span, token};
    Lexer ahead(text, span.end);
    if (StringRef number = ahead.next(); number.consume_front("#") && !number.getAsInteger(10, value.index))
      value.span.end = ahead.offset();
    onValue(value);
  }
}

} // namespace loupe::text

#include "engine/text/Tokens.h"

#include <llvm/ADT/StringExtras.h>

namespace loupe::text {
namespace {

ValueToken valueAt(std::string_view text, size_t begin) {
  const llvm::StringRef rest = text.substr(begin + 1);
  const bool numbered = !rest.empty() && llvm::isDigit(rest.front());
  const size_t length =
      rest.take_while([&](char next) {
            return llvm::isDigit(next) ||
                   (!numbered && (llvm::isAlpha(next) || llvm::StringRef("$._-").contains(next)));
          })
          .size();
  ValueToken token{{}, text.substr(begin, length + 1)};
  size_t end = begin + length + 1;
  if (llvm::StringRef after = rest.drop_front(length); after.consume_front("#")) {
    const llvm::StringRef digits = after.take_while(llvm::isDigit);
    if (!digits.getAsInteger(10, token.index))
      end += digits.size() + 1;
  }
  token.span = {static_cast<int64_t>(begin), static_cast<int64_t>(end)};
  return token;
}

} // namespace

size_t endOfString(std::string_view text, size_t begin) {
  // `find` skips megabytes of weights at the speed of memory.
  for (size_t from = begin + 1;;) {
    const size_t quote = std::min(text.find('"', from), text.size());
    if (const size_t lineEnd = text.substr(0, quote).find('\n', from); lineEnd != text.npos)
      return lineEnd;
    if (quote == text.size())
      return quote;
    if ((quote - 1 - text.find_last_not_of('\\', quote - 1)) % 2 == 0)
      return quote + 1;
    from = quote + 1;
  }
}

void scanTokens(std::string_view text, llvm::function_ref<void(const ValueToken &)> onValue,
                llvm::function_ref<void(Span)> onComment) {
  for (size_t at = 0; at < text.size();) {
    if (text[at] == '"') {
      at = endOfString(text, at);
    } else if (text[at] == '%') {
      const ValueToken token = valueAt(text, at);
      if (onValue)
        onValue(token);
      at = token.span.end;
    } else if (text.substr(at).starts_with("//")) {
      const size_t end = std::min(text.find_first_of("\r\n", at), text.size());
      if (onComment)
        onComment({static_cast<int64_t>(at), static_cast<int64_t>(end)});
      at = end;
    } else {
      ++at;
    }
  }
}

} // namespace loupe::text

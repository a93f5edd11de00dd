#include "engine/text/Tokens.h"

#include "report/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace loupe::text {
namespace {

llvm::StringRef withoutLeadingBlanks(llvm::StringRef text) {
  while ((text = text.ltrim()).starts_with("//"))
    text = text.drop_front(endOfLine(text, 0));
  return text;
}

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
  if (llvm::StringRef after = withoutLeadingBlanks(rest.drop_front(length)); after.consume_front("#")) {
    const llvm::StringRef digits = after.take_while(llvm::isDigit);
    if (!digits.getAsInteger(10, token.index))
      end = digits.end() - text.data();
  }
  token.span = {static_cast<int64_t>(begin), static_cast<int64_t>(end)};
  return token;
}

} // namespace

size_t endOfString(std::string_view text, size_t begin) {
  // `find` skips megabytes of weights at the speed of memory.
  for (size_t from = begin + 1;;) {
    const size_t quote = std::min(text.find('"', from), text.size());
    if (const size_t lineEnd = endOfLine(text.substr(0, quote), from); lineEnd < quote)
      return lineEnd;
    if (quote == text.size())
      return quote;
    if ((quote - 1 - text.find_last_not_of('\\', quote - 1)) % 2 == 0)
      return quote + 1;
    from = quote + 1;
  }
}

std::string_view trailingLocation(std::string_view op) {
  if (!op.ends_with(')'))
    return {};
  size_t keyword = op.npos;
  size_t owner = op.npos;
  int depth = 0;
  for (size_t at = 0; at < op.size();) {
    const llvm::StringRef rest = op.substr(at);
    if (rest.starts_with("//")) {
      at = endOfLine(op, at);
    } else if (rest.front() == '"') {
      at = endOfString(op, at);
    } else {
      if (depth == 0 && rest.starts_with("loc") &&
          withoutLeadingBlanks(rest.drop_front(3)).starts_with("(") && at > 0 && !llvm::isAlnum(op[at - 1]) &&
          !llvm::StringRef("%@#^!$._-").contains(op[at - 1]))
        keyword = at;
      if (rest.front() == '(' && depth++ == 0)
        owner = std::exchange(keyword, op.npos);
      depth -= rest.front() == ')';
      ++at;
    }
  }
  return owner == op.npos ? std::string_view() : op.substr(owner);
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
      at += token.name.size();
    } else if (text.substr(at).starts_with("//")) {
      const size_t end = endOfLine(text, at);
      if (onComment)
        onComment({static_cast<int64_t>(at), static_cast<int64_t>(end)});
      at = end;
    } else {
      ++at;
    }
  }
}

} // namespace loupe::text

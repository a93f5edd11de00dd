#include "engine/text/PrintedOp.h"

#include "engine/text/Tokens.h"
#include "support/Limits.h"
#include "support/text/Lexer.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>

namespace loupe::text {
namespace {

using llvm::StringRef;

StringRef lastLineOf(StringRef text) { return text.substr(text.rfind('\n') + 1); }

StringRef symbolIn(StringRef first, StringRef last) {
  const auto nameAt = [](StringRef text) { return Lexer(text).next().trim('"'); };
  if (first.starts_with("%"))
    return "";
  if (!first.starts_with("\""))
    return nameAt(first.take_until([](char it) { return it == '{' || it == '('; }).split('@').second);
  return nameAt((first.contains("sym_name = ") ? first : last).split("sym_name = ").second);
}

StringRef joined(llvm::ArrayRef<StringRef> lines) {
  return {lines.front().begin(), static_cast<size_t>(lines.back().end() - lines.front().begin())};
}

PrintedOp readOp(llvm::ArrayRef<StringRef> lines, size_t indent, int line) {
  const StringRef first = lines.front().substr(indent);
  PrintedOp op{.name = Lexer(first).next().trim('"'),
               .symbol = symbolIn(first, lines.back()),
               .text = joined(lines).substr(indent).rtrim(),
               .indent = indent,
               .line = line};
  while (lines.size() > 1 && lines.back().empty())
    lines = lines.drop_back();
  if (!op.isModule() || lines.size() < 2 || std::cmp_greater(indent, limits::nesting))
    return op;
  op.closing = lines.back().ltrim();
  const auto startsOp = [&](StringRef it) {
    return it.find_first_not_of(' ') == indent + 2 && !StringRef("}^/").contains(it[indent + 2]);
  };
  llvm::ArrayRef<StringRef> rest = lines.drop_front().drop_back().drop_until(startsOp);
  op.text = joined({lines.begin(), rest.begin()}).substr(indent);
  while (!rest.empty()) {
    const size_t count = 1 + rest.drop_front().take_until(startsOp).size();
    op.body.push_back(
        readOp(rest.take_front(count), indent + 2, line + static_cast<int>(rest.begin() - lines.begin())));
    rest = rest.drop_front(count);
  }
  return op;
}

} // namespace

StringRef PrintedOp::location() const {
  const StringRef written = trailingLocation(closing.empty() ? lastLineOf(text) : closing);
  return written == "loc(unknown)" ? "" : written;
}

void PrintedOp::walk(llvm::function_ref<void(const PrintedOp &)> visit) const {
  visit(*this);
  for (const PrintedOp &inner : body)
    inner.walk(visit);
}

StringRef anchorIn(StringRef line) {
  const StringRef token = Lexer(line).next(), name = token.trim('"'), rest = line.substr(token.size());
  const bool isOp = name == "module" || (name.contains('.') && llvm::isAlpha(name.front()));
  return isOp && line.starts_with(token) && rest.starts_with(name == token ? " " : "(") &&
                 (line.ends_with("{") || line.contains(" @") || line.contains("{...}"))
             ? name
             : "";
}

PrintedOp readPrintedOp(StringRef ir, int line) {
  const auto all = llvm::to_vector(llvm::split(ir, '\n'));
  const auto lines = llvm::ArrayRef(all).drop_while([](StringRef it) { return anchorIn(it).empty(); });
  if (lines.empty())
    return {};
  PrintedOp op = readOp(lines, 0, line + static_cast<int>(all.size() - lines.size()));
  op.text = ir.take_front(op.text.end() - ir.begin());
  op.line = line;
  return op;
}

int64_t distanceBetween(const PrintedOp &a, const PrintedOp &b) {
  llvm::DenseMap<std::pair<StringRef, StringRef>, int64_t> surplus;
  for (const auto &[side, sign] : {std::pair(&a, 1), {&b, -1}})
    side->walk([&](const PrintedOp &op) {
      Lexer lexer(op.text);
      for (StringRef previous = "", token; !(token = lexer.next()).empty(); previous = token) {
        // The numbers of values depend on what else was printed.
        token = token.starts_with("%") && !token.starts_with("%arg") ? "%" : token;
        surplus[{previous, token}] += sign;
      }
    });
  return llvm::sum_of(llvm::map_range(surplus, [](const auto &it) { return std::abs(it.second); }));
}

} // namespace loupe::text

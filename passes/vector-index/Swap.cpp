#include "passes/vector-index/VectorIndex.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace loupe::vector_index {
namespace {

using llvm::StringRef;

constexpr std::string_view userDialect = "affine";
static_assert(userDialect.size() == dialectName.size());

/// Enough of MLIR's lexer to tell words from strings and comments. Tokens point into the text.
class Tokens {
public:
  explicit Tokens(StringRef text) : rest(text) { take(); }

  /// Empty at the end.
  StringRef peek() const { return next; }

  StringRef take() {
    skipBlanks();
    const StringRef token = rest.take_front(tokenLength());
    rest = rest.drop_front(token.size());
    return std::exchange(next, token);
  }

private:
  void skipBlanks() {
    for (rest = rest.ltrim(); rest.starts_with("//"); rest = rest.ltrim())
      rest = rest.substr(rest.find_first_of("\r\n"));
  }

  size_t tokenLength() const {
    if (rest.empty())
      return 0;
    if (rest.starts_with("->"))
      return 2;
    size_t end = 1;
    if (rest.front() == '"') {
      while (end < rest.size() && rest[end] != '"' && rest[end] != '\n' && rest[end] != '\r')
        end += rest[end] == '\\' ? 2 : 1;
      return end + 1;
    }
    const bool hasSigil = StringRef("%@#^!").contains(rest.front());
    const auto isWordByte = [&](char byte) {
      return llvm::isAlnum(byte) || byte == '_' || byte == '$' || byte == '.' || (hasSigil && byte == '-');
    };
    if (hasSigil || isWordByte(rest.front()))
      while (end < rest.size() && isWordByte(rest[end]))
        ++end;
    return end;
  }

  StringRef rest;
  StringRef next;
};

bool startsWithOpName(StringRef text, StringRef dialect) {
  return text.consume_front(dialect) &&
         (text.starts_with(".delinearize_index") || text.starts_with(".linearize_index"));
}

bool isUserOpName(StringRef word) {
  return word == "affine.delinearize_index" || word == "affine.linearize_index";
}

/// Finds the index ops that have a vector type. Each token is taken once, so malformed text costs no more.
class VectorFormFinder {
public:
  explicit VectorFormFinder(StringRef text) : tokens(text) {}

  /// The start of the next such op's name, or null.
  const char *next() {
    while (!tokens.peek().empty()) {
      StringRef token = tokens.take();
      if (token.front() == '!' && tokens.peek() == "=")
        readAlias(token);
      if (token.front() == '"' && tokens.peek() == "(")
        token = token.trim('"');
      if (isUserOpName(token) && skipToTypes() && listsVector())
        return token.data();
    }
    return nullptr;
  }

private:
  bool isVector(StringRef type) const { return type == "vector" || vectorAliases.contains(type); }

  /// A later part of a split file may define the name anew. `memref.global @g : !t = dense<…>` defines
  /// nothing.
  void readAlias(StringRef name) {
    tokens.take();
    const StringRef type = tokens.peek();
    if (isVector(type))
      vectorAliases.insert(name);
    else if (type == "index" || type.starts_with("!"))
      vectorAliases.erase(name);
  }

  /// Takes the operands, basis and attributes, and the colon after them.
  bool skipToTypes() {
    for (int64_t depth = 0; depth >= 0;) {
      const StringRef token = tokens.peek();
      if (token.empty() || (depth == 0 && (token == "=" || isUserOpName(token))))
        return false;
      tokens.take();
      if (depth == 0 && token == ":")
        return true;
      depth += StringRef("([{").contains(token.front()) - StringRef(")]}").contains(token.front());
    }
    return false;
  }

  /// Reads `a, b` or the generic form's `(a, b) -> (c, d)`, up to the first vector.
  bool listsVector() {
    while (true) {
      if (tokens.peek() == "(")
        tokens.take();
      if (isVector(tokens.peek()))
        return true;
      if (tokens.peek() == "index" || tokens.peek().starts_with("!"))
        tokens.take();
      if (tokens.peek() == ")")
        tokens.take();
      if (tokens.peek() != "," && tokens.peek() != "->")
        return false;
      tokens.take();
    }
  }

  Tokens tokens;
  llvm::StringSet<> vectorAliases;
};

} // namespace

void swapIn(std::string &text) {
  if (text.find("linearize_index") == std::string::npos)
    return;
  VectorFormFinder finder(text);
  while (const char *name = finder.next())
    llvm::copy(dialectName, text.begin() + (name - text.data()));
}

std::string swapOut(std::string text) {
  for (size_t at = text.find(dialectName); at != std::string::npos; at = text.find(dialectName, at + 1))
    if (startsWithOpName(StringRef(text).substr(at), dialectName))
      text.replace(at, dialectName.size(), userDialect);
  return text;
}

} // namespace loupe::vector_index

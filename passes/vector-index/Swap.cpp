#include "passes/vector-index/VectorIndex.h"

#include "support/text/Lexer.h"

#include <llvm/ADT/StringSet.h>

namespace loupe::vector_index {
namespace {

using llvm::StringRef;

constexpr std::string_view userDialect = "affine";
static_assert(userDialect.size() == dialectName.size());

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
    for (StringRef token; !(token = tokens.next()).empty();) {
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
    tokens.next();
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
      tokens.next();
      if (depth == 0 && token == ":")
        return true;
      depth += StringRef("([{").contains(token.front()) - StringRef(")]}").contains(token.front());
    }
    return false;
  }

  /// Reads `a, b` or the generic form's `(a, b) -> (c, d)`, up to the first vector.
  bool listsVector() {
    while (true) {
      tokens.consume("(");
      if (isVector(tokens.peek()))
        return true;
      if (tokens.peek() == "index" || tokens.peek().starts_with("!"))
        tokens.next();
      tokens.consume(")");
      if (!tokens.consume(",") && !tokens.consume("->"))
        return false;
    }
  }

  Lexer tokens;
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

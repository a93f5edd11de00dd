#include "engine/text/Outline.h"

#include "support/Limits.h"
#include "support/text/Lexer.h"

#include <llvm/ADT/StringExtras.h>

#include <utility>

namespace loupe::text {
namespace {

constexpr std::string_view marker = "// -----";
constexpr int64_t longWeights = 4096;

class Scanner {
public:
  Scanner(std::string_view text, bool maySplit) : text(text), maySplit(maySplit) {
    result.parts.emplace_back();
  }

  Outline scan() {
    Lexer lexer(text, 0, Lexer::KeepComments);
    for (llvm::StringRef token; !(token = lexer.next()).empty();) {
      at = lexer.offsetOf(token);
      take(token);
    }
    part().span.end = std::ssize(text);
    return std::move(result);
  }

private:
  struct Bracket {
    char kind;
    /// Where the function starts that this brace may be the body of, or -1.
    int64_t function;
    int64_t at;
  };

  Part &part() { return result.parts.back(); }
  bool lookingAt(std::string_view word) const { return text.substr(at).starts_with(word); }
  int64_t here() const { return static_cast<int64_t>(at); }

  void take(std::string_view token) {
    const char first = token.front();
    if (token.starts_with("//"))
      comment(at + token.size());
    else if (first == '"')
      string(token);
    else if (llvm::isAlpha(first))
      word(token);
    else if (first == '{' || first == '(' || first == '[' || first == '<')
      open(first);
    else if (first == '}' || first == ')' || first == ']')
      close(first == '}' ? '{' : first == ')' ? '(' : '[');
    else if (first == '>' && !brackets.empty() && brackets.back().kind == '<')
      brackets.pop_back();
  }

  void noteFalseMarkers(size_t begin, size_t end) {
    const std::string_view inside = text.substr(0, end);
    for (size_t found = inside.find(marker, begin); found != inside.npos;
         found = inside.find(marker, found + 1))
      result.falseMarkers.push_back(static_cast<int64_t>(found));
  }

  void comment(size_t end) {
    const bool splits = maySplit && braces == 0 && lookingAt(marker);
    if (splits) {
      part().span.end = here();
      result.parts.push_back({{here(), here()}});
      brackets.clear();
      function = metadata = -1;
    }
    noteFalseMarkers(splits ? at + 1 : at, end);
  }

  void string(std::string_view literal) {
    if (std::ssize(literal) > longWeights && literal.starts_with("\"0x") && literal.ends_with('"') &&
        text.substr(0, at).ends_with("dense<"))
      part().weights.push_back({here(), here() + std::ssize(literal)});
    noteFalseMarkers(at, at + literal.size());
  }

  void word(std::string_view spelling) {
    afterAttributes = spelling == "attributes";
    if (spelling == "func.func") {
      function = here();
      functionDepth = brackets.size();
    } else if (brackets.size() == functionDepth &&
               (spelling == "module" || spelling.find('.') != spelling.npos) && at > 0 &&
               llvm::isSpace(text[at - 1])) {
      // Another op follows, so the function was only declared.
      function = -1;
    }
  }

  void open(char kind) {
    const bool body =
        kind == '{' && brackets.size() == functionDepth && !std::exchange(afterAttributes, false);
    brackets.push_back({kind, body ? std::exchange(function, -1) : -1, here()});
    braces += kind == '{';
    if (kind == '{' && lookingAt("{-#"))
      metadata = here();
    if (std::ssize(brackets) > limits::nesting && !result.tooDeep)
      result.tooDeep = here();
  }

  void close(char kind) {
    // `<` is also "less than" in affine sets, where nothing closes it.
    while (!brackets.empty() && (brackets.back().kind == '<' || (kind == '{' && brackets.back().kind != '{')))
      brackets.pop_back();
    if (brackets.empty() || brackets.back().kind != kind)
      return;
    if (brackets.back().function >= 0)
      part().functions.push_back({{brackets.back().function, here() + 1}, brackets.back().at});
    if (kind == '{' && metadata >= 0 && text.substr(0, at).ends_with("#-"))
      part().metadata.push_back({std::exchange(metadata, -1), here() + 1});
    if (brackets.size() == functionDepth)
      function = -1;
    braces -= kind == '{';
    brackets.pop_back();
  }

  std::string_view text;
  bool maySplit;
  size_t at = 0;
  Outline result;
  std::vector<Bracket> brackets;
  int64_t braces = 0;
  int64_t metadata = -1;
  /// The `func.func` whose body has not opened yet, or -1.
  int64_t function = -1;
  size_t functionDepth = 0;
  bool afterAttributes = false;
};

} // namespace

Outline outline(std::string_view text, bool splits) { return Scanner(text, splits).scan(); }

} // namespace loupe::text

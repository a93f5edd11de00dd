#include "engine/text/Outline.h"

#include "engine/text/Tokens.h"
#include "report/Limits.h"
#include "report/Text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

namespace loupe::text {
namespace {

constexpr std::string_view marker = "// -----";
constexpr int64_t longWeights = 4096;

class Scanner {
public:
  explicit Scanner(std::string_view text) : text(text) { result.parts.emplace_back(); }

  Outline scan() {
    while (at < text.size())
      step();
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

  void step() {
    const char next = text[at];
    if (next == '/' && lookingAt("//"))
      return comment();
    if (next == '"')
      return string();
    if (llvm::isAlpha(next))
      return word();
    if (next == '{' || next == '(' || next == '[' || next == '<')
      open(next);
    else if (next == '}' || next == ')' || next == ']')
      close(next == '}' ? '{' : next == ')' ? '(' : '[');
    else if (next == '>' && !brackets.empty() && brackets.back().kind == '<' && text[at - 1] != '-')
      brackets.pop_back();
    ++at;
  }

  void noteFalseMarkers(size_t begin, size_t end) {
    const std::string_view inside = text.substr(0, end);
    for (size_t found = inside.find(marker, begin); found != inside.npos;
         found = inside.find(marker, found + 1))
      result.falseMarkers.push_back(static_cast<int64_t>(found));
  }

  void comment() {
    const size_t end = endOfLine(text, at);
    const bool splits = braces == 0 && lookingAt(marker);
    if (splits) {
      part().span.end = here();
      result.parts.push_back({{here(), here()}});
      brackets.clear();
      function = metadata = -1;
    }
    noteFalseMarkers(splits ? at + 1 : at, end);
    at = end;
  }

  void string() {
    const size_t begin = at;
    at = endOfString(text, begin);
    const std::string_view literal = text.substr(begin, at - begin);
    if (std::ssize(literal) > longWeights && literal.starts_with("\"0x") && literal.ends_with('"') &&
        text.substr(0, begin).ends_with("dense<"))
      part().weights.push_back({static_cast<int64_t>(begin), here()});
    noteFalseMarkers(begin, at);
  }

  void word() {
    const size_t begin = at;
    while (at < text.size() && (llvm::isAlnum(text[at]) || text[at] == '.' || text[at] == '_'))
      ++at;
    const std::string_view spelling = text.substr(begin, at - begin);
    afterAttributes = spelling == "attributes";
    if (spelling == "func.func") {
      function = static_cast<int64_t>(begin);
      functionDepth = brackets.size();
    } else if (brackets.size() == functionDepth &&
               (spelling == "module" || spelling.find('.') != spelling.npos) && begin > 0 &&
               llvm::isSpace(text[begin - 1])) {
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

Outline outline(std::string_view text) { return Scanner(text).scan(); }

} // namespace loupe::text

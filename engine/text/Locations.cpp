#include "engine/text/Locations.h"

#include "support/text/Lexer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace loupe::text {
namespace {

using llvm::StringRef;

struct WrittenLocations {
  std::vector<Span> trailing;
  /// `#name = loc(...)`, whole.
  std::vector<Span> definitions;
  llvm::StringMap<StringRef> aliases;
};

WrittenLocations locationsIn(StringRef text) {
  WrittenLocations found;
  Lexer lexer(text);
  StringRef previous, earlier;
  for (StringRef token; !(token = lexer.next()).empty(); earlier = std::exchange(previous, token)) {
    if (token != "loc" || lexer.peek() != "(")
      continue;
    lexer.skipParentheses();
    const Span span{lexer.offsetOf(token), lexer.offset()};
    if (previous == "=" && earlier.starts_with("#")) {
      found.definitions.push_back({lexer.offsetOf(earlier), span.end});
      found.aliases[earlier] = span.of(text);
    } else if (previous.size() != 1 || !StringRef("=,<[(").contains(previous)) {
      found.trailing.push_back(span);
    }
  }
  return found;
}

/// The first place in the input that a location names. No alias is followed twice.
std::optional<int64_t> placeOf(StringRef location, const llvm::StringMap<StringRef> &aliases,
                               const LineIndex &input, llvm::StringSet<> &followed) {
  Lexer lexer(location);
  for (StringRef token; !(token = lexer.next()).empty();) {
    std::optional<int64_t> place;
    if (token.starts_with("#") && followed.insert(token).second)
      place = placeOf(aliases.lookup(token), aliases, input, followed);
    else if (int line = 0, column = 0; token.trim('"') == StringRef(toolInputName) && lexer.next() == ":" &&
                                       llvm::to_integer(lexer.next(), line) && lexer.next() == ":" &&
                                       llvm::to_integer(lexer.next(), column))
      place = offsetAt(input, line, column);
    if (place)
      return place;
  }
  return std::nullopt;
}

/// Follows `%a, %b:2 =`, which belongs to the op whose name comes next.
struct ResultList {
  void take(StringRef token, StringRef previous, int64_t offset, int64_t previousEnd) {
    const bool isName = token.starts_with("%");
    if (isName && !(isOpen && previous == ","))
      *this = {true, offset, previousEnd};
    else if (!isName)
      isOpen &= previous != "=" && (token == "," || token == ":" || token == "=" ||
                                    (previous == ":" && llvm::isDigit(token.front())));
  }

  bool isOpen = false;
  int64_t begin = 0;
  int64_t endBefore = 0;
};

} // namespace

std::optional<int64_t> offsetAt(const LineIndex &lines, int line, int column) {
  if (line < 1 || line > lines.lineCount() || column < 1 || column > std::ssize(lines.textOf(line)) + 1)
    return std::nullopt;
  return lines.startOf(line) + column - 1;
}

std::string forTool(std::string_view text) {
  std::string plain(text);
  if (text.starts_with(byteOrderMark))
    plain.replace(0, byteOrderMark.size(), byteOrderMark.size(), ' ');
  for (size_t at = 0; (at = plain.find('\r', at)) != plain.npos; ++at)
    if (plain[at + 1] != '\n')
      plain[at] = '\n';
  return plain;
}

std::string withBlankLocations(std::string text) {
  for (const Span span : locationsIn(text).trailing)
    std::replace_if(
        text.begin() + span.begin, text.begin() + span.end, [](char it) { return it != '\n'; }, ' ');
  return text;
}

Unlocated takeLocations(std::string_view printed, std::string_view input) {
  const WrittenLocations written = locationsIn(printed);
  std::vector<Edit> cuts;
  cuts.reserve(written.trailing.size());
  for (const Span span : written.trailing)
    cuts.push_back({span.begin - (span.begin > 0 && printed[span.begin - 1] == ' '), span.end});
  const auto withDefinitions = [&] {
    std::vector<Edit> all = cuts;
    for (const Span span : written.definitions)
      all.push_back({span.begin, span.end + std::ssize(lineEndAt(printed, span.end))});
    std::ranges::sort(all, {}, &Edit::begin);
    return all;
  }();
  // An attribute may name a location's alias too.
  if (!StringRef(applyEdits(printed, withDefinitions)).contains("#loc"))
    cuts = withDefinitions;

  Unlocated result{applyEdits(printed, cuts)};
  const LineIndex lines(input);
  int64_t removed = 0;
  for (const Edit &cut : cuts) {
    if (llvm::StringSet<> followed; printed[cut.begin] != '#')
      result.places[cut.begin - removed] =
          placeOf(Span{cut.begin, cut.end}.of(printed), written.aliases, lines, followed);
    removed += cut.end - cut.begin;
  }
  return result;
}

std::vector<Span> spansOfOps(std::string_view text, llvm::ArrayRef<int64_t> names) {
  std::vector<Span> spans;
  // The ops that have not ended, each with the depth of its name.
  std::vector<std::pair<size_t, int>> open;
  int depth = 0;
  const auto endOps = [&](int64_t end) {
    for (; !open.empty() && open.back().second >= depth; open.pop_back())
      spans[open.back().first].end = end;
  };

  Lexer lexer(text);
  ResultList results;
  StringRef previous;
  int64_t previousEnd = 0;
  const auto startsBlockOrAlias = [&](StringRef token) {
    if (token == "{")
      return text.substr(lexer.offsetOf(token)).starts_with("{-#");
    if (!StringRef("^#!").contains(token.front()) ||
        !StringRef(text)
             .slice(startOfLine(text, lexer.offsetOf(token)), lexer.offsetOf(token))
             .trim()
             .empty())
      return false;
    Lexer ahead = lexer;
    ahead.skipParentheses();
    return token.front() == '^' ? ahead.next() == ":" : depth == 0 && ahead.next() == "=";
  };
  for (StringRef token; !(token = lexer.next()).empty(); previous = token, previousEnd = lexer.offset()) {
    const int64_t offset = lexer.offsetOf(token);
    while (spans.size() < names.size() && names[spans.size()] <= offset) {
      const bool hasResults = results.isOpen && previous == "=";
      endOps(hasResults ? results.endBefore : previousEnd);
      open.emplace_back(spans.size(), depth);
      spans.push_back({hasResults ? results.begin : offset});
    }
    results.take(token, previous, offset, previousEnd);
    const bool closes = token == ")" || token == "]" || token == "}";
    if (closes || startsBlockOrAlias(token))
      endOps(previousEnd);
    depth += (token == "(" || token == "[" || token == "{") - closes;
  }
  depth = INT_MIN;
  endOps(previousEnd);
  // A tool may name any place, also one where no op starts.
  spans.resize(names.size(), {previousEnd, previousEnd});
  for (Span &span : spans)
    span.end = std::max(span.begin, span.end);
  return spans;
}

} // namespace loupe::text

#include "engine/text/PassLog.h"

#include "support/text/Lexer.h"
#include "support/text/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace loupe::text {
namespace {

using llvm::StringRef;

constexpr std::array<StringRef, 2> headerMarks = {"// -----// IR Dump ", "*** IR Dump "};

/// `After CSE (cse) ('func.func' operation: @f)`, or in later releases `After CSEPass: cse{…}`.
std::optional<Dump> headerIn(StringRef line) {
  const auto *mark = llvm::find_if(headerMarks, [&](StringRef it) { return line.contains(it); });
  if (mark == headerMarks.end())
    return std::nullopt;
  StringRef title = line.split(*mark).second.split(" //-----").first.split(" ***").first.split(" ('").first;
  const bool isBefore = title.consume_front("Before ");
  if (!isBefore && !title.consume_front("After "))
    return std::nullopt;
  StringRef argument;
  if (title.contains(": "))
    std::tie(title, argument) = title.split(": ");
  else if (title.consume_back(")"))
    std::tie(title, argument) = title.rsplit(" (");
  const bool failed = title.consume_back(" Failed");
  argument = argument.split('{').first;
  return Dump{(argument.empty() ? title : argument).str(), isBefore ? Dump::Before
                                                           : failed ? Dump::AfterFailure
                                                                    : Dump::After};
}

/// The name of an alias that the line defines.
StringRef aliasIn(StringRef line) {
  const StringRef name = Lexer(line).next();
  return (line.starts_with("#") || line.starts_with("!")) && line.substr(name.size()).starts_with(" = ")
             ? name
             : "";
}

/// The name of an op that starts on the line, and that a pass may have run on.
StringRef opIn(StringRef line) {
  const StringRef token = Lexer(line).next(), name = token.trim('"'), rest = line.substr(token.size());
  const bool isOp = name == "module" || (name.contains('.') && llvm::isAlpha(name.front()));
  return isOp && line.starts_with(token) && rest.starts_with(name == token ? " " : "(") &&
                 (line.ends_with("{") || line.contains(" @"))
             ? name
             : "";
}

std::string symbolIn(StringRef first, StringRef last) {
  const auto nameAt = [](StringRef text) { return Lexer(text).next().trim('"').str(); };
  if (!first.starts_with("\""))
    return nameAt(first.take_until([](char it) { return it == '{'; }).split('@').second);
  return nameAt((first.contains("sym_name = ") ? first : last).split("sym_name = ").second);
}

std::string withMapsInPlace(StringRef line, const llvm::StringMap<StringRef> &maps) {
  std::vector<Edit> edits;
  Lexer lexer(line);
  for (StringRef token; !maps.empty() && !(token = lexer.next()).empty();)
    if (const auto map = maps.find(token); map != maps.end())
      edits.push_back({lexer.offsetOf(token), lexer.offset(), map->second.str()});
  return applyEdits(line, edits);
}

/// Reads the lines from `first` up to `end`. The printer indents all that is inside an op, but for the labels
/// of its blocks and the braces between its regions. So whatever else starts a line is other output.
void readIr(Dump &dump, const LineIndex &lines, int first, int end) {
  enum { Aliases, Op, Tail, Resources } stage = Aliases;
  llvm::StringMap<StringRef> maps;
  // The program's own output may follow the last dump, and start with the same aliases.
  llvm::StringSet<> defined;
  StringRef opening;
  std::string ir;
  for (int number = first; number < end; ++number) {
    const StringRef line = StringRef(lines.textOf(number)).rtrim();
    const StringRef alias = aliasIn(line), value = line.split(" = ").second;
    bool belongs = true;
    if (stage == Aliases && !opIn(line).empty()) {
      stage = line.ends_with("{") ? Op : Tail;
      dump.op = opIn(opening = line);
      dump.symbol = symbolIn(opening, line);
    } else if (stage == Aliases) {
      const bool isMap = !alias.empty() && value.starts_with("affine_");
      belongs = !alias.empty() && !(isMap && maps.try_emplace(alias, value).second);
    } else if (stage == Op && line.starts_with("}") && !line.ends_with("{")) {
      stage = Tail;
      dump.symbol = symbolIn(opening, line);
    } else if (stage == Op) {
      belongs = line.starts_with(" ") || line.starts_with("^") || line.starts_with("}");
    } else if (stage == Resources || line == "{-#") {
      stage = line == "#-}" ? Tail : Resources;
    } else if (!line.empty() && (alias.empty() || !value.starts_with("loc(") || defined.contains(alias))) {
      break;
    }
    defined.insert(alias);
    ir += (belongs ? withMapsInPlace(line, maps) : "") + "\n";
  }
  if (stage != Tail)
    return;
  dump.ir = StringRef(ir).trim('\n');
  dump.irLine = first + static_cast<int>(ir.find_first_not_of('\n'));
}

} // namespace

std::vector<Dump> dumpsIn(std::string_view log) {
  const LineIndex lines(log);
  std::vector<Dump> dumps;
  for (int number = 1; number <= lines.lineCount(); ++number)
    if (std::optional<Dump> dump = headerIn(lines.textOf(number)))
      dumps.emplace_back(std::move(*dump)).line = number;
  for (auto [index, dump] : llvm::enumerate(dumps))
    readIr(dump, lines, dump.line + 1,
           index + 1 < dumps.size() ? dumps[index + 1].line : lines.lineCount() + 1);
  return dumps;
}

bool isPassLog(std::string_view text) {
  return llvm::any_of(headerMarks, [&](StringRef mark) {
    const size_t first = text.find(mark);
    return first != text.npos && text.find(mark, first + 1) != text.npos;
  });
}

} // namespace loupe::text

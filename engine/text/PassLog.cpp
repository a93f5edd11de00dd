#include "engine/text/PassLog.h"

#include "support/text/Lexer.h"
#include "support/text/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace loupe::text {
namespace {

using llvm::StringRef;

constexpr std::array<StringRef, 2> headerMarks = {"// -----// IR Dump ", "*** IR Dump "};
constexpr StringRef headerEnd = "//----- //";

/// Where a header starts in the line, also one that is damaged.
size_t findHeader(StringRef line) {
  if (const size_t start = std::min(line.find("// -----// "), line.find(headerMarks[1])); start != line.npos)
    return start;
  return line.rtrim().ends_with(headerEnd) ? line.find("//") : line.npos;
}

/// `After CSE (cse) ('func.func' operation: @f)`, or in later releases `After CSEPass: cse{…}`.
Dump readHeader(StringRef header, int line) {
  auto [title, scope] =
      header.split("IR Dump ").second.split(" //-----").first.split(" ***").first.split(" ('");
  const bool isBefore = title.consume_front("Before ");
  if ((!isBefore && !title.consume_front("After ")) || title.trim().empty())
    return {.pass = "the pass on line " + std::to_string(line), .line = line, .hasBadHeader = true};
  StringRef argument;
  if (title.contains(": "))
    std::tie(title, argument) = title.split(": ");
  else if (title.consume_back(")"))
    std::tie(title, argument) = title.rsplit(" (");
  const bool failed = title.consume_back(" Failed");
  argument = argument.split('{').first;
  return {.pass = (argument.empty() ? title : argument).str(),
          .moment = isBefore ? Dump::Before
                    : failed ? Dump::AfterFailure
                             : Dump::After,
          .line = line,
          .subject = scope.split('@').second.rtrim(')').str(),
          .isOutermost = !scope.empty()};
}

/// CI starts each line with a time or a job's number. `prefix` is the header's, so its numbers may differ.
std::optional<StringRef> withoutPrefix(StringRef line, StringRef prefix) {
  const auto dropNumber = [](StringRef &text) {
    const bool hasOne = !text.ltrim(' ').take_while(llvm::isDigit).empty();
    text = hasOne ? text.ltrim(' ').drop_while(llvm::isDigit) : text;
    return hasOne;
  };
  while (!prefix.empty() && !(line.empty() && prefix.trim().empty()))
    if (dropNumber(prefix) ? !dropNumber(line)
                           : !line.consume_front(std::exchange(prefix, prefix.substr(1)).take_front()))
      return std::nullopt;
  return line;
}

/// The name of an alias that the line defines.
StringRef aliasIn(StringRef line) {
  const StringRef name = Lexer(line).next();
  return (line.starts_with("#") || line.starts_with("!")) && line.substr(name.size()).starts_with(" = ")
             ? name
             : "";
}

/// The aliases of maps and locations. Only a dump of the whole module has any.
class Aliases {
public:
  /// Returns false for an alias of another kind. The printer defines each before the aliases that use it.
  bool define(StringRef name, StringRef value) {
    if (value.starts_with("affine_"))
      return values.try_emplace(name, value).second;
    if (!value.starts_with("loc(") || !value.ends_with(")"))
      return false;
    // Each alias may double a location.
    constexpr size_t longestLocation = 4096;
    const std::string whole = expand(value);
    return values.try_emplace(name, whole.size() > longestLocation ? "loc(unknown)" : whole).second;
  }

  std::string expand(StringRef text) const {
    std::vector<Edit> edits;
    Lexer lexer(text);
    for (StringRef token, previous; !values.empty() && !(token = lexer.next()).empty(); previous = token) {
      const auto found = values.find(token);
      if (found == values.end())
        continue;
      // Only as an attribute's value does a location need its keyword.
      StringRef value = found->second;
      if (previous != "=" && value.consume_front("loc("))
        value = value.drop_back();
      edits.push_back({lexer.offsetOf(token), lexer.offset(), value.str()});
    }
    return applyEdits(text, edits);
  }

private:
  llvm::StringMap<std::string> values;
};

/// Reads the lines between `{-#` and `#-}`.
Resources readResources(llvm::ArrayRef<StringRef> lines) {
  Resources resources;
  StringRef section, dialect;
  for (const StringRef line : lines) {
    const auto [key, value] = line.trim().rsplit(": ");
    if (const size_t depth = line.find_first_not_of(' '); value == "{")
      (depth == 2 ? section : dialect) = key;
    else if (section == "dialect_resources" && !value.empty())
      resources[{dialect.str(), key.str()}] = value.rtrim(',');
  }
  return resources;
}

/// The printer indents all that is inside an op, but for the labels of its blocks and the braces between its
/// regions. So whatever else starts a line is other output.
void readIr(Dump &dump, llvm::ArrayRef<StringRef> lines) {
  Aliases aliases;
  // The program's own output may follow the last dump, and start with the same aliases.
  llvm::StringSet<> defined;
  std::string ir;
  for (; !lines.empty() && anchorIn(lines.front()).empty(); ir += '\n') {
    const StringRef line = lines.consume_front(), alias = aliasIn(line);
    if (!alias.empty() && defined.insert(alias).second && !aliases.define(alias, line.split(" = ").second))
      ir += line;
  }
  for (bool isOpen = true, isFirst = true; isOpen; isFirst = false) {
    if (lines.empty())
      return;
    const StringRef line = lines.consume_front();
    isOpen = line.ends_with("{") || !(isFirst || line.starts_with("}"));
    const bool belongs = isFirst || line.empty() || StringRef(" ^}").contains(line.front());
    dump.isInterrupted |= !belongs;
    ir += (belongs ? line.str() : "") + "\n";
  }
  for (; !lines.empty() && !aliasIn(lines.front()).empty() && defined.insert(aliasIn(lines.front())).second;
       lines = lines.drop_front())
    aliases.define(aliasIn(lines.front()), lines.front().split(" = ").second);
  const size_t blanks = lines.take_while(std::mem_fn(&StringRef::empty)).size();
  if (lines = lines.drop_front(blanks); !lines.empty() && lines.front() == "{-#")
    dump.resources = readResources(lines.take_until([](StringRef it) { return it == "#-}"; }));
  dump.precedesOutput = llvm::any_of(lines, [](StringRef it) {
    return it.ends_with("{") && (it.starts_with("module ") || it.starts_with("\"builtin.module\"("));
  });

  dump.ir = std::make_unique<std::string>(aliases.expand(StringRef(ir).trim('\n')));
  dump.op = readPrintedOp(*dump.ir, dump.line + 1 + static_cast<int>(ir.find_first_not_of('\n')));
  // Only the outermost op is printed with aliases, resources and a line end of its own.
  dump.isOutermost |= dump.op.isModule() && (!defined.empty() || !dump.resources.empty() || blanks > 1);
}

/// With `--mlir-print-local-scope`, or without its blank lines, the outermost module looks like any other.
void findOutermost(llvm::MutableArrayRef<Dump> dumps) {
  const auto isBuiltin = [](const PrintedOp &op) {
    return op.name == "module" || op.name == "builtin.module";
  };
  llvm::StringSet<> dumped, nested;
  for (const Dump &dump : dumps)
    dump.op.walk([&](const PrintedOp &op) {
      if (isBuiltin(op))
        (&op == &dump.op ? dumped : nested).insert(op.symbol);
    });
  for (Dump &dump : dumps) {
    const StringRef symbol = dump.op.symbol;
    const bool holdsDumped = llvm::any_of(
        dump.op.body, [&](const PrintedOp &it) { return isBuiltin(it) && dumped.contains(it.symbol); });
    const bool mayBeNested = nested.contains(symbol) || (!symbol.empty() && dumped.size() > 1);
    dump.isOutermost |= isBuiltin(dump.op) && (holdsDumped || !mayBeNested);
    dump.isOutermost &= dump.op.isModule();
  }
}

} // namespace

std::vector<Dump> dumpsIn(std::string_view log) {
  const LineIndex index(log);
  std::vector<Dump> dumps;
  for (int number = 1; number <= index.lineCount();) {
    const StringRef header = index.textOf(number++);
    const size_t start = findHeader(header);
    if (start == header.npos)
      continue;
    Dump &dump = dumps.emplace_back(readHeader(header.substr(start), number - 1));
    StringRef prefix = header.take_front(start);
    std::vector<StringRef> lines;
    for (; number <= index.lineCount() && findHeader(index.textOf(number)) == header.npos; ++number) {
      const StringRef line = StringRef(index.textOf(number)).rtrim();
      // What stands before the header alone is other output that lacked its line end.
      if (lines.empty() && !withoutPrefix(line, prefix))
        prefix = "";
      lines.push_back(withoutPrefix(line, prefix).value_or(line));
    }
    readIr(dump, lines);
  }
  findOutermost(dumps);
  return dumps;
}

bool isPassLog(std::string_view text) {
  return llvm::any_of(headerMarks, [&](StringRef mark) {
    const size_t first = text.find(mark);
    return first != text.npos && text.find(mark, first + 1) != text.npos;
  });
}

} // namespace loupe::text

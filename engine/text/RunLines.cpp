#include "engine/text/RunLines.h"

#include "support/text/Lexer.h"
#include "support/text/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace loupe::text {
namespace {

using llvm::StringRef;

/// Each `DEFINE` may double a command.
constexpr size_t longestCommand = 1 << 16;

struct Token {
  std::string text;
  /// Such as `|`, `&&` or `2>&`, outside quotes.
  bool isOperator = false;
};

std::vector<Token> tokensOf(StringRef line) {
  const auto isSign = [](char it) { return StringRef("|&;<>").contains(it); };
  std::vector<Token> tokens;
  while (!(line = line.ltrim()).empty()) {
    const size_t descriptor = line.size() > 1 && llvm::isDigit(line[0]) && line[1] == '>';
    if (const size_t signs = line.substr(descriptor).take_while(isSign).size()) {
      tokens.push_back({line.substr(descriptor, signs).str(), true});
      line = line.substr(descriptor + signs);
      continue;
    }
    std::string &word = tokens.emplace_back().text;
    for (char quote = 0; !line.empty() && (quote || !(llvm::isSpace(line[0]) || isSign(line[0])));
         line = line.substr(1)) {
      const char next = line[0];
      if (quote ? next == quote : next == '"' || next == '\'')
        quote = quote ? '\0' : next;
      else if (next == '\\' && line.size() > 1 &&
               (!quote || (quote == '"' && StringRef("\"\\$`").contains(line[1]))))
        word += (line = line.substr(1))[0];
      else
        word += next;
    }
  }
  return tokens;
}

std::string replaced(StringRef text, StringRef name, StringRef value) {
  std::string result;
  for (size_t at = 0; result.size() <= longestCommand && (at = text.find(name)) != StringRef::npos;
       text = text.substr(at + name.size()))
    result += text.take_front(at).str() + value.str();
  return result + text.str();
}

/// One program of a command, without its redirections.
struct Stage {
  std::vector<std::string> words;
  bool isPiped = false;

  bool namesTest() const { return llvm::is_contained(words, "%s"); }
};

std::vector<Stage> stagesOf(StringRef command) {
  std::vector<Stage> stages(1);
  bool isTarget = false;
  for (Token &token : tokensOf(command)) {
    const StringRef text = token.text;
    std::vector<std::string> &words = stages.back().words;
    const bool isPrefix = words.empty() && (text == "not" || text == "--crash" || text == "env" ||
                                            (text.contains('=') && !text.starts_with("-")));
    if (token.isOperator && !text.contains('<') && !text.contains('>'))
      stages.push_back({.isPiped = text == "|" || text == "|&"});
    else if (token.isOperator)
      isTarget = text.contains('>');
    else if (!std::exchange(isTarget, false) && !isPrefix)
      words.push_back(std::move(token.text));
  }
  std::erase_if(stages, [](const Stage &it) { return it.words.empty(); });
  return stages;
}

/// `mlir-opt`, `%iree-opt`, `bin/mlir-opt-19`.
bool isOpt(const Stage &stage) {
  llvm::SmallVector<StringRef> pieces;
  llvm::SplitString(llvm::sys::path::filename(stage.words.front()), pieces, "-_.%{}");
  return llvm::is_contained(pieces, "opt");
}

struct TestPaths {
  std::string folder;
  std::string file;
};

/// Makes lit's own substitutions in one pass, as a path may hold a `%`.
std::string substituted(StringRef word, const TestPaths &paths) {
  const std::pair<StringRef, StringRef> values[] = {
      {"%%", "%"},          {"%s", paths.file},          {"%/s", paths.file},  {"%{s:real}", paths.file},
      {"%S", paths.folder}, {"%/S", paths.folder},       {"%p", paths.folder}, {"%/p", paths.folder},
      {"%{pathsep}", ":"},  {"%{S:real}", paths.folder}, {"%{fs-sep}", "/"}};
  std::string result;
  while (!word.empty()) {
    const auto *found = llvm::find_if(values, [&](const auto &it) { return word.starts_with(it.first); });
    result += found == std::end(values) ? word.take_front() : found->second;
    word = word.drop_front(found == std::end(values) ? 1 : found->first.size());
  }
  return result;
}

/// The `pipeline` of the `mlir_reproducer` resource.
std::optional<RunCommand> reproducerIn(StringRef text) {
  if (!text.contains("mlir_reproducer"))
    return std::nullopt;
  for (const Part &part : outline(text).parts)
    for (const Span metadata : part.metadata) {
      Lexer lexer(text.take_front(metadata.end), metadata.begin);
      bool isInside = false;
      for (StringRef token; !(token = lexer.next()).empty();) {
        isInside = token == "mlir_reproducer" || (isInside && token != "}");
        if (!isInside || token != "pipeline" || !lexer.consume(":"))
          continue;
        std::string flag = "--pass-pipeline=";
        for (StringRef rest = lexer.next().trim('"'); !rest.empty(); rest = rest.substr(1)) {
          uint8_t byte = 0;
          const bool isEscaped = rest.size() > 1 && rest.consume_front("\\");
          const bool isHex =
              isEscaped && rest.size() > 1 && llvm::tryGetHexFromNibbles(rest[0], rest[1], byte);
          flag += isHex ? static_cast<char>(byte) : rest.front();
          rest = rest.substr(isHex);
        }
        return RunCommand{
            .span = {lexer.offsetOf(token), lexer.offset()}, .arguments = {flag}, .isReproducer = true};
      }
    }
  return std::nullopt;
}

bool isFlag(StringRef word, StringRef name) {
  return word.starts_with("-") && word.ltrim('-').split('=').first == name;
}

void readPipeline(RunCommand &command, StringRef line, const TestPaths &paths,
                  const std::optional<RunCommand> &reproducer) {
  const std::vector<Stage> stages = stagesOf(line);
  auto stage = llvm::find_if(stages, isOpt);
  if (line.size() > longestCommand)
    command.obstacle = "it is too long";
  else if (line.contains("%if "))
    command.obstacle = "it depends on %if";
  else if (stage == stages.end())
    command.obstacle = "it runs no opt program";
  else if (!stage->namesTest() && !(stage->isPiped && stage != stages.begin() &&
                                    stage[-1].words == std::vector<std::string>{"cat", "%s"}))
    command.obstacle = "its " + stage->words.front() + " does not read this file as it stands";
  if (command.obstacle)
    return;
  command.splits = llvm::any_of(stage->words, [](StringRef it) { return isFlag(it, "split-input-file"); });
  do {
    for (const std::string &word : llvm::drop_begin(stage->words))
      if (reproducer && isFlag(word, "run-reproducer"))
        llvm::append_range(command.arguments, reproducer->arguments);
      else if (word != "%s" && word != "-")
        command.arguments.push_back(substituted(word, paths));
    ++stage;
  } while (stage != stages.end() && stage->isPiped && isOpt(*stage) && !stage->namesTest());
}

class Reader {
public:
  Reader(std::string_view text, TestPaths paths)
      : text(text), paths(std::move(paths)), reproducer(reproducerIn(text)) {}

  std::vector<RunCommand> read() {
    for (size_t at = 0; (at = text.find("//", at)) != StringRef::npos;) {
      const StringRef comment = text.slice(at, endOfLine(text, at));
      at += comment.size();
      if (comment.ltrim("/ \t").rtrim() == "END.")
        break;
      // To lit, the first keyword counts wherever it stands in the line.
      constexpr std::array<StringRef, 3> keywords = {"RUN:", "REDEFINE:", "DEFINE:"};
      const StringRef keyword = *llvm::min_element(
          keywords, [&](StringRef a, StringRef b) { return comment.find(a) < comment.find(b); });
      if (comment.contains(keyword))
        take(keyword, comment.substr(comment.find(keyword)));
    }
    finish();
    if (reproducer)
      commands.push_back(*reproducer);
    return std::move(commands);
  }

private:
  void take(StringRef keyword, StringRef directive) {
    if (keyword != pendingKeyword)
      finish();
    if (pendingKeyword.empty())
      span.begin = directive.begin() - text.begin();
    span.end = directive.end() - text.begin();
    pendingKeyword = keyword;
    StringRef content = directive.substr(keyword.size()).rtrim();
    const bool continues = content.consume_back("\\");
    // As in lit, a command's lines are joined as they are, and a definition's with one blank.
    pending += keyword == "RUN:" ? content.str() : content.trim().str() + " ";
    if (!continues)
      finish();
  }

  void finish() {
    std::string line = std::exchange(pending, {});
    const StringRef keyword = std::exchange(pendingKeyword, {});
    if (keyword == "RUN:") {
      // A definition may use those before it.
      for (const auto &[name, value] : llvm::reverse(definitions))
        line = replaced(line, name, value);
      readPipeline(commands.emplace_back(span), line, paths, reproducer);
    } else if (const auto [name, value] = StringRef(line).split('='); name.starts_with("%{")) {
      const auto known = llvm::find_if(definitions, [&](const auto &it) { return it.first == name.trim(); });
      (known != definitions.end() ? *known : definitions.emplace_back(name.trim(), "")).second = value.trim();
    }
  }

  StringRef text;
  TestPaths paths;
  std::optional<RunCommand> reproducer;
  std::vector<std::pair<std::string, std::string>> definitions;
  std::vector<RunCommand> commands;
  /// The directive whose continuation is still to come.
  StringRef pendingKeyword;
  std::string pending;
  Span span;
};

} // namespace

std::string pathOfTest(std::string_view folder, std::string_view name) {
  return std::string(folder.empty() ? "." : folder) + "/" + llvm::sys::path::filename(name).str();
}

std::vector<RunCommand> runCommandsIn(std::string_view text, std::string_view folder, std::string_view name) {
  return Reader(text, {std::string(folder.empty() ? "." : folder), pathOfTest(folder, name)}).read();
}

std::vector<std::string> wordsOf(std::string_view flags) {
  std::vector<std::string> words;
  for (Token &token : tokensOf(flags))
    words.push_back(std::move(token.text));
  return words;
}

} // namespace loupe::text

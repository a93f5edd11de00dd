#include "engine/tool/Tool.h"

#include "engine/text/Locations.h"
#include "engine/tool/NoWrites.h"
#include "process/Program.h"
#include "report/Limits.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Program.h>

namespace loupe::engine {
namespace {

using llvm::StringRef;

/// The first lines of what it printed, for a message.
std::string excerptOf(StringRef printed) {
  constexpr size_t mostLines = 4, mostBytes = 600;
  llvm::SmallVector<StringRef> lines;
  printed.trim().take_front(mostBytes).split(lines, '\n', -1, /*KeepEmpty=*/false);
  return llvm::join(llvm::ArrayRef(lines).take_front(mostLines), " ");
}

/// `<stdin>:3:7: error: …`. Notes mostly repeat the op.
std::vector<Diagnostic> errorsIn(StringRef printed, const LineIndex &input) {
  std::vector<Diagnostic> errors;
  for (StringRef line : llvm::split(printed, '\n'))
    if (int row = 0, column = 0; line.consume_front(text::toolInputName) && line.consume_front(":") &&
                                 !line.consumeInteger(10, row) && line.consume_front(":") &&
                                 !line.consumeInteger(10, column) && line.consume_front(": error: "))
      errors.push_back({.range = {text::offsetAt(input, row, column).value_or(0)}, .message = line.str()});
  return errors;
}

/// Every `opt` prints a module, which may follow aliases.
bool holdsModule(StringRef printed) {
  return llvm::any_of(llvm::split(printed, '\n'), [](StringRef line) {
    return line.starts_with("module ") || line.starts_with("\"builtin.module\"(");
  });
}

} // namespace

llvm::Expected<ToolPtr> Tool::find(const std::string &name) {
  if (name.empty())
    return nullptr;
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  if (!path)
    return llvm::createStringError("cannot find the tool " + name + " on PATH");
  llvm::sys::fs::file_status status;
  if (const std::error_code error = llvm::sys::fs::status(*path, status))
    return llvm::createStringError("cannot find the tool " + name + ": " + error.message());
  auto tool = std::make_shared<Tool>();
  tool->name = name;
  tool->path = *path;
  tool->built = status.getLastModificationTime();
  return tool;
}

llvm::Expected<Tool::Output> Tool::run(std::string_view input, llvm::ArrayRef<std::string> given,
                                       bool isConfined) const {
  std::vector<std::string> arguments = {path, "--allow-unregistered-dialect", "--mlir-disable-threading"};
  llvm::append_range(arguments, given);
  llvm::Expected<ProgramOutput> result =
      runProgram({arguments, input, limits::toolTime,
                  std::min(limits::fileBytes, limits::toolOutputBytes + 16 * std::ssize(input)),
                  [&] { return isConfined ? forbidWrites() : 0; }});
  if (!result)
    return llvm::createStringError("the tool " + name + " " + llvm::toString(result.takeError()));
  if (result->exitStatus == 0 && !holdsModule(result->output))
    return llvm::createStringError("the tool " + name + " printed " +
                                   (StringRef(result->output).trim().empty()
                                        ? "nothing"
                                        : "no MLIR, but: " + excerptOf(result->output)));
  if (result->exitStatus == 0)
    return Output{std::move(result->output)};

  if (isConfined && StringRef(result->errors).contains(llvm::sys::StrError(EROFS)))
    return llvm::createStringError(
        "the tool " + name + " writes files, which is refused for a RUN line: " + excerptOf(result->errors));
  std::vector<Diagnostic> errors = errorsIn(result->errors, LineIndex(input));
  if (errors.empty())
    return llvm::createStringError(llvm::formatv("the tool {0} exited with status {1}{2}{3}", name,
                                                 result->exitStatus, result->errors.empty() ? "" : ": ",
                                                 excerptOf(result->errors)));
  for (Diagnostic &error : errors)
    error.message = name + ": " + error.message;
  return Output{.diagnostics = std::move(errors)};
}

llvm::Expected<Tool::Flag> Tool::kindOf(StringRef flag) const {
  if (flags.empty()) {
    llvm::Expected<ProgramOutput> help =
        runProgram({{path, "--help-hidden"}, "", limits::toolTime, limits::toolOutputBytes});
    if (!help)
      return llvm::createStringError("the tool " + name + " " + llvm::toString(help.takeError()));
    // Options stand two blanks deep, passes six, and a pass's own options deeper.
    for (const StringRef line : llvm::split(help->output, '\n'))
      if (const size_t depth = line.find_first_not_of(' '); (depth == 2 || depth == 6) && line[depth] == '-')
        flags.insert_or_assign(
            line.ltrim(" -").take_until([](char it) { return StringRef(" =[").contains(it); }),
            depth == 6 ? Flag::Pass : Flag::Option);
    if (flags.empty())
      return llvm::createStringError("the tool " + name + " lists no passes in its --help");
  }
  return flags.lookup(flag);
}

} // namespace loupe::engine

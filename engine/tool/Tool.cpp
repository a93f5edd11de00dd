#include "engine/tool/Tool.h"

#include "engine/text/Locations.h"
#include "support/Limits.h"
#include "support/text/ElideData.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Program.h>

#include <sys/resource.h>

namespace loupe::engine {
namespace {

using llvm::StringRef;

const std::vector<std::string> commonFlags = {"--allow-unregistered-dialect", "--mlir-disable-threading"};

/// The first lines of what it printed, for a message. The source lines that a diagnostic quotes are left out.
std::string excerptOf(StringRef printed) {
  constexpr size_t mostLines = 4, mostBytes = 600;
  std::vector<StringRef> lines;
  for (const StringRef line : llvm::split(printed.trim(), '\n'))
    if (line.trim() == "^" && !lines.empty())
      lines.pop_back();
    else if (!line.empty())
      lines.push_back(line);
  return elideData(llvm::join(llvm::ArrayRef(lines).take_front(mostLines), " ")).substr(0, mostBytes);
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

bool namesSanitizer(llvm::Expected<ProgramOutput> &result) {
  if (result)
    return result->exitStatus != 0 && StringRef(result->errors).contains("Sanitizer");
  const std::string cause = llvm::toString(result.takeError());
  result = llvm::createStringError(cause);
  return StringRef(cause).contains("Sanitizer");
}

/// A sanitizer reserves terabytes that it never uses, so its own limit takes the place of ours. Its search
/// for leaks would make the tool fail at its exit, and reads files that the sandbox forbids.
void limitSanitizers() {
  const char *given = getenv("ASAN_OPTIONS");
  const std::string options =
      llvm::formatv("detect_leaks=0:mmap_limit_mb={0}:", limits::workerMemory / limits::mebibyte);
  if (!StringRef(given).starts_with(options))
    setenv("ASAN_OPTIONS", (options + StringRef(given)).str().c_str(), /*overwrite=*/1);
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

llvm::Expected<ProgramOutput> Tool::startSandboxed(const ProgramRun &run, SandboxPolicy sandbox) const {
  // It may be a wrapper script, and it has libraries. A run with no passes and no input shows what it needs.
  if (!startup) {
    ProgramRun idle = {llvm::ArrayRef(run.arguments).take_front(1 + commonFlags.size()), "", run.timeLimit,
                       run.outputLimit};
    if (llvm::Error error =
            recordAccesses([&] { llvm::consumeError(runProgram(idle).takeError()); }).moveInto(startup))
      return error;
  }
  sandbox.startup = *startup;
  std::optional<llvm::Expected<ProgramOutput>> result;
  llvm::Error refusal = runSandboxed(std::move(sandbox), [&] { result.emplace(runProgram(run)); });
  if (!result || (*result && refusal))
    return refusal;
  // After a crash, LLVM's programs try to start a symbolizer. The crash is what matters then.
  llvm::consumeError(std::move(refusal));
  return std::move(*result);
}

llvm::Expected<ProgramOutput> Tool::start(const ProgramRun &run,
                                          const std::optional<SandboxPolicy> &sandbox) const {
  const auto launch = [&] { return sandbox ? startSandboxed(run, *sandbox) : runProgram(run); };
  if (!isSanitized) {
    llvm::Expected<ProgramOutput> result = launch();
    if (!namesSanitizer(result))
      return result;
    // An input could print the same words, so a start without one decides.
    llvm::Expected<ProgramOutput> idle =
        runProgram({{path, "--version"}, "", run.timeLimit, run.outputLimit});
    isSanitized = namesSanitizer(idle);
    llvm::consumeError(idle.takeError());
    if (!isSanitized)
      return result;
    llvm::consumeError(result.takeError());
    startup.reset();
    limitSanitizers();
  }
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const rlimit lifted{limit.rlim_max, limit.rlim_max};
  setrlimit(RLIMIT_AS, &lifted);
  const llvm::scope_exit restore([&] { setrlimit(RLIMIT_AS, &limit); });
  return launch();
}

llvm::Expected<Tool::Output> Tool::run(std::string_view input, llvm::ArrayRef<std::string> given,
                                       std::optional<SandboxPolicy> sandbox) const {
  ProgramRun run = {{path},
                    input,
                    limits::toolTime,
                    std::min(limits::fileBytes, limits::toolOutputBytes + 16 * std::ssize(input))};
  llvm::append_range(run.arguments, llvm::concat<const std::string>(commonFlags, given));
  // Some programs run a reproducer's pipeline without being asked.
  if (!sandbox && StringRef(input).contains("mlir_reproducer"))
    sandbox.emplace();
  llvm::Expected<ProgramOutput> result = start(run, sandbox);
  if (!result)
    return llvm::createStringError("the tool " + name + " " + llvm::toString(result.takeError()));
  if (result->exitStatus == 0 && !holdsModule(result->output))
    return llvm::createStringError("the tool " + name + " printed " +
                                   (StringRef(result->output).trim().empty()
                                        ? "nothing"
                                        : "no MLIR, but: " + excerptOf(result->output)));
  if (result->exitStatus == 0)
    return Output{std::move(result->output)};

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
        start({{path, "--help-hidden"}, "", limits::toolTime, limits::toolOutputBytes}, std::nullopt);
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

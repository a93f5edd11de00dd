#include "client/Board.h"

#include "support/Limits.h"
#include "support/process/Subprocess.h"
#include "support/text/Shorten.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loupe {
namespace {

using llvm::StringRef;

/// The script prints these, because a login may print other text and `ssh` has one status for all its
/// failures.
constexpr StringRef loggedIn = "mlir-loupe: logged in\n", copied = "mlir-loupe: copied\n";

/// `$1` is the program's size, and the rest is the prefix. The program comes on standard input, which then
/// stays open. So its end means that the user has gone, and the program is stopped.
constexpr StringRef script = R"(size=$1; shift; echo mlir-loupe: logged in; )"
                             R"(folder=$(mktemp -d "${TMPDIR:-/tmp}/mlir-loupe.XXXXXX") || exit 1; )"
                             R"(trap "rm -rf \"\$folder\"" EXIT; trap "exit 1" HUP INT TERM PIPE; )"
                             R"(head -c "$size" > "$folder/benchmark" || exit 1; )"
                             R"([ $(wc -c < "$folder/benchmark") -eq "$size" ] || exit 1; )"
                             R"(chmod +x "$folder/benchmark" || exit 1; echo mlir-loupe: copied; exec 3<&0; )"
                             R"("$@" "$folder/benchmark" 3<&- & program=$!; )"
                             R"((read -r end <&3; kill $program) > /dev/null 2>&1 & watcher=$!; )"
                             R"(wait $program; status=$?; kill $watcher 2> /dev/null; exit $status)";

std::string quotedForShell(StringRef word) {
  return "'" + llvm::join(llvm::split(word, '\''), R"('\'')") + "'";
}

std::string remoteCommand(size_t bytes, StringRef prefix) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(prefix, saver, words);
  std::string command = "sh -c " + quotedForShell(script) + " sh " + std::to_string(bytes);
  for (const char *word : words)
    command += " " + quotedForShell(word);
  return command;
}

struct SshOutput {
  int status = 0;
  std::string output, errors;
};

/// Unlike a `Subprocess`, it keeps the environment, in which `ssh` finds its agent and its proxy's settings.
llvm::Expected<SshOutput> runSsh(llvm::ArrayRef<StringRef> arguments, StringRef input, double seconds,
                                 const std::stop_token &stop) {
  const llvm::ErrorOr<std::string> ssh = llvm::sys::findProgramByName("ssh");
  if (!ssh)
    return llvm::createStringError("ssh is not installed; on Debian, install openssh-client");
  // The end for reading stays open here too, so that a write never raises SIGPIPE.
  std::array<int, 2> pipe = {-1, -1};
  if (pipe2(pipe.data(), O_CLOEXEC | O_NONBLOCK) != 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  const llvm::scope_exit closePipe([&] { llvm::for_each(pipe, close); });
  const MemoryFile output, errors;
  const auto pathOf = [](int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); };
  const std::array paths = {pathOf(pipe[0]), pathOf(output.descriptor), pathOf(errors.descriptor)};
  std::string failure;
  const int pid =
      llvm::sys::ExecuteNoWait(*ssh, arguments, std::nullopt, {paths[0], paths[1], paths[2]}, 0, &failure)
          .Pid;
  if (pid <= 0)
    return llvm::createStringError("cannot start " + *ssh + ": " + failure);

  using Clock = std::chrono::steady_clock;
  const auto limit = limits::boardTime + std::chrono::seconds(std::llround(seconds));
  int status = 0;
  for (const Clock::time_point start = Clock::now(); waitpid(pid, &status, WNOHANG) == 0;) {
    const bool isLate = Clock::now() - start > limit;
    const bool floods = std::max(lseek(output.descriptor, 0, SEEK_END),
                                 lseek(errors.descriptor, 0, SEEK_END)) > limits::toolOutputBytes;
    if (isLate || floods || stop.stop_requested()) {
      kill(pid, SIGKILL);
      waitpid(pid, &status, 0);
      return llvm::createStringError(isLate   ? "the board took longer than the limit of " +
                                                    std::to_string(limit.count()) + " s"
                                     : floods ? "the board printed far more than timings"
                                              : "cancelled");
    }
    pollfd room{input.empty() ? -1 : pipe[1], POLLOUT, 0};
    if (poll(&room, 1, /*timeout=*/20) > 0)
      input = input.drop_front(std::max<ssize_t>(0, write(pipe[1], input.data(), input.size())));
  }
  constexpr int sshFailed = 255;
  return SshOutput{WIFEXITED(status) ? WEXITSTATUS(status) : sshFailed, output.read(), errors.read()};
}

/// The last lines name the cause. Those before them are banners and warnings.
std::string lastWordsOf(StringRef errors) {
  llvm::SmallVector<StringRef> lines;
  llvm::SplitString(errors, lines, "\r\n");
  if (!lines.empty() && lines.back().consume_front("benchmark: error: "))
    return shortened(printable(lines.back()), 400);
  return shortened(printable(llvm::join(llvm::ArrayRef(lines).take_back(2), " ")), 400);
}

llvm::Error explainFailure(const SshOutput &run, StringRef destination) {
  const std::string words = lastWordsOf(run.errors);
  const auto failure = [&](const llvm::Twine &what) {
    return llvm::createStringError(what + (words.empty() ? "" : ": " + StringRef(words).rtrim('.').str()));
  };
  constexpr int cannotExecute = 126, notFound = 127, firstSignal = 128, sshFailed = 255;
  if (!StringRef(run.output).contains(loggedIn))
    return failure(run.status == sshFailed ? "ssh could not log in to " + destination
                                           : destination + " did not run the command");
  if (run.status == sshFailed)
    return failure("the connection to " + destination + " was lost");
  if (!StringRef(run.output).contains(copied))
    return failure("the benchmark could not be copied to " + destination);
  if (run.status == cannotExecute)
    return failure(destination + " can't start a RISC-V program from its temporary folder");
  if (run.status == notFound)
    return failure(destination + " lacks the program of the prefix");
  if (run.status > firstSignal)
    return failure("on " + destination + ", the benchmark was ended (" + strsignal(run.status - firstSignal) +
                   (run.status == firstSignal + SIGKILL ? "), perhaps for lack of memory" : ")"));
  return failure("on " + destination + ", the benchmark failed");
}

llvm::Expected<Timings> runBenchmark(StringRef program, const Board &board, double seconds,
                                     const std::stop_token &stop) {
  if (llvm::Error error = checkDestination(board.destination))
    return error;
  const std::string command = remoteCommand(program.size(), board.prefix);
  // A cable that was pulled closes no connection, so `ssh` has to ask whether the board is still there.
  std::vector<StringRef> arguments = {"ssh", "-T", "-oConnectTimeout=30", "-oServerAliveInterval=15",
                                      "-oServerAliveCountMax=4"};
  if (!board.mayPrompt)
    arguments.emplace_back("-oBatchMode=yes");
  llvm::append_values(arguments, "--", board.destination, command);
  llvm::Expected<SshOutput> run = runSsh(arguments, program, seconds, stop);
  if (!run)
    return run.takeError();
  constexpr int resultsDiffer = 3;
  // The prefix may print text of its own around the timings.
  const StringRef printed = StringRef(run->output).split(copied).second;
  const StringRef json = printed.slice(printed.find(R"({"version")"), printed.rfind("]}\n") + 2);
  if ((run->status != 0 && run->status != resultsDiffer) || json.empty())
    return explainFailure(*run, board.destination);
  llvm::Expected<Timings> timings = parseTimings(json);
  if (!timings)
    return llvm::createStringError("the answer of " + board.destination +
                                   " can't be used: " + llvm::toString(timings.takeError()));
  return timings;
}

} // namespace

llvm::Error checkDestination(StringRef destination) {
  static const llvm::Regex form(
      R"(^(ssh://)?([A-Za-z0-9_][A-Za-z0-9_.+@-]*@)?[[A-Za-z0-9_:][]A-Za-z0-9_.:-]*$)");
  if (form.match(destination))
    return llvm::Error::success();
  return llvm::createStringError(
      "'" + printable(destination) +
      "' is no destination for ssh; write HOST, USER@HOST or ssh://USER@HOST:PORT");
}

std::shared_ptr<const Timings> measureOnBoard(Report &report, const Board &board, double seconds,
                                              const std::stop_token &stop) {
  if (!report.benchmark)
    return nullptr;
  llvm::Expected<Timings> timings = runBenchmark(report.benchmark->object, board, seconds, stop);
  if (!timings) {
    report.benchmarkError = llvm::toString(timings.takeError());
    return nullptr;
  }
  applyTimings(report, *timings);
  return std::make_shared<Timings>(std::move(*timings));
}

} // namespace loupe

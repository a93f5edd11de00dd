#include "lsp/stock/StockProcess.h"

#include "client/Files.h"
#include "process/Environment.h"
#include "process/ProcessEnd.h"
#include "report/Limits.h"

#include <llvm/Support/Errno.h>

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loupe::lsp {
namespace {

std::vector<std::string> childArguments(const Extensions &extensions) {
  std::vector<std::string> arguments{programPath("mlir-loupe-lsp-stock")};
  for (const std::string &path : extensions.dialectPlugins)
    arguments.push_back("--load-dialect-plugin=" + path);
  for (const std::string &path : extensions.passPlugins)
    arguments.push_back("--load-pass-plugin=" + path);
  for (const std::string &path : extensions.irdlFiles)
    arguments.push_back("--irdl-file=" + path);
  return arguments;
}

llvm::Error startFailure(int error) {
  return llvm::createStringError("could not start: " + std::generic_category().message(error));
}

} // namespace

llvm::Expected<std::unique_ptr<StockProcess>> StockProcess::start(const Extensions &extensions,
                                                                  const std::stop_token &stop) {
  std::unique_ptr<StockProcess> process(new StockProcess);
  if (llvm::Error error = process->spawn(extensions))
    return error;
  if (llvm::Error error =
          process->request("initialize", json::Object{{"capabilities", json::Object{}}}, stop).takeError())
    return error;
  return process;
}

llvm::Error StockProcess::spawn(const Extensions &extensions) {
  std::array<int, 2> toChild{};
  std::array<int, 2> fromChild{};
  log = memfd_create("log", MFD_CLOEXEC);
  if (log < 0 || pipe2(toChild.data(), O_CLOEXEC) != 0)
    return startFailure(errno);
  input = fdopen(toChild[1], "w");
  if (pipe2(fromChild.data(), O_CLOEXEC) != 0) {
    const int error = errno;
    close(toChild[0]);
    return startFailure(error);
  }
  output = fdopen(fromChild[0], "r");
  fcntl(log, F_SETFL, O_APPEND);

  std::vector<std::string> arguments = childArguments(extensions);
  std::vector<char *> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string &argument : arguments)
    argv.push_back(argument.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, toChild[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fromChild[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
  const int error = posix_spawn(&pid, argv[0], &actions, nullptr, argv.data(), neededEnvironment().data());
  posix_spawn_file_actions_destroy(&actions);
  close(toChild[0]);
  close(fromChild[1]);
  return error ? startFailure(error) : llvm::Error::success();
}

StockProcess::~StockProcess() {
  end();
  for (std::FILE *file : {input, output})
    if (file)
      std::fclose(file);
  close(log);
}

int StockProcess::end() {
  int status = 0;
  if (pid > 0) {
    kill(pid, SIGKILL);
    llvm::sys::RetryAfterSignal(-1, waitpid, std::exchange(pid, 0), &status, 0);
  }
  return status;
}

llvm::Expected<json::Value> StockProcess::notify(llvm::StringRef method, json::Object params,
                                                 const std::stop_token &stop) {
  return exchange(json::Object{{"method", method}, {"params", std::move(params)}}, stop);
}

llvm::Expected<json::Value> StockProcess::request(llvm::StringRef method, json::Object params,
                                                  const std::stop_token &stop) {
  return exchange(json::Object{{"id", 1}, {"method", method}, {"params", std::move(params)}}, stop);
}

llvm::Expected<json::Value> StockProcess::exchange(json::Object message, const std::stop_token &stop) {
  std::ignore = ftruncate(log, 0);
  bool late = false;
  {
    const std::stop_callback killOnStop(stop, [&] { kill(pid, SIGKILL); });
    if (writeMessage(input, std::move(message))) {
      pollfd answer{fileno(output), POLLIN, 0};
      const int milliseconds = std::chrono::milliseconds(limits::editTime).count();
      late = llvm::sys::RetryAfterSignal(-1, poll, &answer, 1, milliseconds) == 0;
      if (std::optional<json::Value> value = late ? std::nullopt : readAnswer())
        return std::move(*value);
    }
  }
  const int status = end();
  if (late)
    return llvm::createStringError("took longer than " + llvm::Twine(limits::editTime.count()) + " seconds");
  return llvm::createStringError(describeEnd(status, log));
}

std::optional<json::Value> StockProcess::readAnswer() {
  const std::optional<int64_t> length = llvm::expectedToOptional(readHeader(output)).value_or(std::nullopt);
  const std::optional<std::string> body = length ? readBody(output, *length) : std::nullopt;
  return body ? llvm::expectedToOptional(json::parse(*body)) : std::nullopt;
}

} // namespace loupe::lsp

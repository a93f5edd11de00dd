#include "lsp/stock/StockProcess.h"

#include "client/Files.h"
#include "support/Limits.h"

#include <csignal>
#include <fcntl.h>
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
  std::array<int, 2> toChild = {-1, -1}, fromChild = {-1, -1};
  std::ignore = pipe2(toChild.data(), O_CLOEXEC) || pipe2(fromChild.data(), O_CLOEXEC);
  input = fdopen(toChild[1], "w");
  output = fdopen(fromChild[0], "r");
  const std::error_code error =
      child.start(childArguments(extensions), {{STDIN_FILENO, toChild[0]}, {STDOUT_FILENO, fromChild[1]}});
  close(toChild[0]);
  close(fromChild[1]);
  return error ? llvm::createStringError("could not start: " + error.message()) : llvm::Error::success();
}

StockProcess::~StockProcess() {
  child.kill();
  for (std::FILE *file : {input, output})
    if (file)
      std::fclose(file);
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
  std::ignore = ftruncate(child.log.descriptor, 0);
  bool late = false;
  {
    const std::stop_callback killOnStop(stop, [&] { kill(child.pid, SIGKILL); });
    if (writeMessage(input, std::move(message))) {
      late = !isReadableWithin(fileno(output), limits::editTime);
      if (std::optional<json::Value> value = late ? std::nullopt : readAnswer())
        return std::move(*value);
    }
  }
  child.kill();
  if (late)
    return llvm::createStringError("took longer than " + llvm::Twine(limits::editTime.count()) + " seconds");
  return llvm::createStringError(child.describeEnd());
}

std::optional<json::Value> StockProcess::readAnswer() {
  const std::optional<int64_t> length = llvm::expectedToOptional(readHeader(output)).value_or(std::nullopt);
  const std::optional<std::string> body = length ? readBody(output, *length) : std::nullopt;
  return body ? llvm::expectedToOptional(json::parse(*body)) : std::nullopt;
}

} // namespace loupe::lsp

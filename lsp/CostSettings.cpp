#include "lsp/CostSettings.h"

#include <llvm/Support/FileSystem.h>

namespace loupe::lsp {

llvm::Error CostSettings::read(const json::Value &settings) {
  const json::Object *given = settings.getAsObject();
  if (!given)
    return llvm::Error::success();
  if (const std::optional<llvm::StringRef> text = given->getString("mattr"))
    revision += std::exchange(features, text->str()) != *text;
  if (const std::optional<llvm::StringRef> path = given->getString("timings"); path && *path != timingsFile) {
    timingsFile = *path;
    timings = nullptr;
    stamp.reset();
    ++revision;
  }
  if (const json::Value *value = given->get("clock")) {
    const std::optional<double> megahertz = value->getAsNumber();
    if (!value->getAsNull() && !(megahertz >= 0.001))
      return llvm::createStringError("the setting mlirLoupe.clock is in MHz, such as 1600");
    revision += std::exchange(clock, megahertz) != megahertz;
  }
  return llvm::Error::success();
}

llvm::Error CostSettings::followTimings() {
  if (timingsFile.empty())
    return llvm::Error::success();
  llvm::sys::fs::file_status status;
  // Reading a pipe or a device could block the server.
  const bool isFile = !llvm::sys::fs::status(timingsFile, status) && llvm::sys::fs::is_regular_file(status);
  const auto now =
      isFile ? std::pair(status.getLastModificationTime(), status.getSize()) : decltype(stamp)::value_type();
  if (std::exchange(stamp, now) == now)
    return llvm::Error::success();
  timings = nullptr;
  ++revision;
  if (!isFile)
    return llvm::createStringError("the setting mlirLoupe.timings names no file: " + timingsFile);
  // The shell has made the file, and the benchmark is still running.
  if (status.getSize() == 0)
    return llvm::Error::success();
  llvm::Expected<Timings> read = readTimings(timingsFile);
  if (!read)
    return read.takeError();
  timings = std::make_shared<Timings>(std::move(*read));
  return llvm::Error::success();
}

} // namespace loupe::lsp

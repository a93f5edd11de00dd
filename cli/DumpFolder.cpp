#include "cli/DumpFolder.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <set>

namespace loupe::cli {

llvm::Expected<std::string> logOfFolder(const std::string &folder) {
  // `2_5_cse.mlir` is a function's dump 5, which follows its module's dump 2.
  std::set<std::pair<std::vector<unsigned>, std::string>> dumps;
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(folder, error, /*follow_symlinks=*/false), end;
       entry != end && !error; entry.increment(error)) {
    std::vector<unsigned> counts;
    llvm::StringRef name = llvm::sys::path::filename(entry->path());
    for (unsigned count = 0; !name.consumeInteger(10, count) && name.consume_front("_");)
      counts.push_back(count);
    if (!counts.empty() && name.ends_with(".mlir"))
      dumps.emplace(std::move(counts), entry->path());
  }
  if (error)
    return llvm::createStringError("cannot read " + folder + ": " + error.message());
  std::string log;
  for (const auto &[counts, path] : dumps) {
    const auto dump = llvm::MemoryBuffer::getFile(path);
    if (!dump)
      return llvm::createStringError("cannot read " + path + ": " + dump.getError().message());
    log += (*dump)->getBuffer();
    log += '\n';
  }
  return log;
}

} // namespace loupe::cli

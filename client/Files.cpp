#include "client/Files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <unistd.h>

namespace loupe {
namespace {

namespace fs = llvm::sys::fs;

std::error_code writePieces(int descriptor, llvm::ArrayRef<std::string_view> pieces) {
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/false);
  for (std::string_view piece : pieces)
    out << piece;
  out.flush();
  const std::error_code error = out.error();
  out.clear_error();
  return error;
}

std::error_code writeToDevice(const std::string &path, llvm::ArrayRef<std::string_view> pieces) {
  int descriptor = -1;
  if (std::error_code error = fs::openFileForWrite(path, descriptor, fs::CD_OpenExisting))
    return error;
  const std::error_code error = writePieces(descriptor, pieces);
  close(descriptor);
  return error;
}

std::error_code replaceFile(const std::string &path, llvm::ArrayRef<std::string_view> pieces) {
  fs::file_status status;
  const bool exists = !fs::status(path, status);
  if (exists && !fs::is_regular_file(status))
    return writeToDevice(path, pieces);
  // A rename would replace a read-only file, and so would root.
  if (exists && (!(status.permissions() & fs::all_write) || !fs::can_write(path)))
    return std::make_error_code(std::errc::permission_denied);

  llvm::SmallString<256> target(path);
  if (exists)
    if (std::error_code error = fs::real_path(path, target))
      return error;
  // Not `TempFile`: it takes each `%` of the folder's name for a random digit.
  llvm::SmallString<256> temporary(llvm::sys::path::parent_path(target));
  llvm::sys::path::append(temporary, ".mlir-loupe-" + llvm::Twine(gettid()));
  std::ignore = fs::remove(temporary);
  int descriptor = -1;
  if (std::error_code error = fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew))
    return error;

  std::error_code error = exists ? fs::setPermissions(descriptor, status.permissions()) : std::error_code();
  if (!error)
    error = writePieces(descriptor, pieces);
  if (!error && fsync(descriptor) != 0)
    error = llvm::errnoAsErrorCode();
  close(descriptor);
  if (!error)
    error = fs::rename(temporary, target);
  if (error)
    std::ignore = fs::remove(temporary);
  return error;
}

} // namespace

llvm::Error writeAtomically(const std::string &path, llvm::ArrayRef<std::string_view> pieces) {
  if (std::error_code error = replaceFile(path, pieces))
    return llvm::createStringError("cannot write " + path + ": " + error.message());
  return llvm::Error::success();
}

std::string programPath(std::string_view name) {
  llvm::SmallString<256> path(fs::getMainExecutable(nullptr, nullptr));
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, name);
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return std::string(path);
}

std::string examplesFolder() { return programPath("../share/mlir-loupe/examples"); }

} // namespace loupe

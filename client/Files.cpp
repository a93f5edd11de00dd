#include "client/Files.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <sys/xattr.h>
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

/// Only root may give a file away, so another user keeps at least its group.
std::error_code copyAccess(const char *from, const fs::file_status &status, int to) {
  if (fchown(to, status.getUser(), status.getGroup()) != 0)
    std::ignore = fchown(to, static_cast<uid_t>(-1), status.getGroup());
  constexpr const char *accessList = "system.posix_acl_access";
  std::array<char, 4096> list{};
  if (const ssize_t size = getxattr(from, accessList, list.data(), list.size()); size > 0)
    fsetxattr(to, accessList, list.data(), size, 0);
  return fs::setPermissions(to, status.permissions());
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

  std::error_code error = exists ? copyAccess(target.c_str(), status, descriptor) : std::error_code();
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

llvm::Error writeAtomically(const std::string &path, llvm::ArrayRef<std::string_view> pieces,
                            std::optional<std::string_view> expected) {
  // Of two writers, the second waits here, and then finds the first one's text under the name.
  const int lock = expected ? open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  const llvm::scope_exit unlock([&] { close(lock); });
  if (expected) {
    flock(lock, LOCK_EX);
    const auto now = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!now || (*now)->getBuffer() != llvm::StringRef(*expected))
      return llvm::createStringError(path + " changed on disk meanwhile, so it was not replaced");
  }
  // Opened anew, a file that the shell appends to would lose its earlier text.
  const std::optional<int> descriptor = descriptorNamedBy(path);
  if (std::error_code error = descriptor ? writePieces(*descriptor, pieces) : replaceFile(path, pieces))
    return llvm::createStringError("cannot write " + path + ": " + error.message());
  return llvm::Error::success();
}

std::optional<int> descriptorNamedBy(const std::string &path) {
  constexpr int mostLinks = 40;
  std::filesystem::path next = path;
  std::error_code error;
  for (int links = 0; links < mostLinks && !error; ++links) {
    int descriptor = 0;
    if (fs::equivalent(next.parent_path().string(), "/proc/self/fd") &&
        llvm::to_integer(next.filename().string(), descriptor, 10))
      return descriptor;
    next = next.parent_path() / std::filesystem::read_symlink(next, error);
  }
  return std::nullopt;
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

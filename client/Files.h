// The files of the user and of the installation.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <string_view>

namespace loupe {

/// Writes the pieces in order, or leaves the file as it was. Follows links, and keeps the owner and the
/// permissions. A read-only file is an error. The message names the file and the cause.
///
/// With `expected`, it fails unless the file holds just those bytes, even with a concurrent Loupe.
llvm::Error writeAtomically(const std::string &path, llvm::ArrayRef<std::string_view> pieces,
                            std::optional<std::string_view> expected = std::nullopt);

/// The descriptor that a path such as `/dev/stdout` or `/dev/fd/3` stands for.
std::optional<int> descriptorNamedBy(const std::string &path);

/// Returns the path of another Loupe program, which is installed beside the running one.
std::string programPath(std::string_view name);

/// The folder of the bundled examples, in an installation or a build tree.
std::string examplesFolder();

} // namespace loupe

// The files of the user and of the installation.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <string_view>

namespace loupe {

/// Writes the pieces in order, or leaves the file as it was. Follows links and keeps permissions.
/// A read-only file is an error. The message names the file and the cause.
llvm::Error writeAtomically(const std::string &path, llvm::ArrayRef<std::string_view> pieces);

/// A program of the product, beside the running one.
std::string programPath(std::string_view name);

/// The folder of the bundled examples, in an installation or a build tree.
std::string examplesFolder();

} // namespace loupe

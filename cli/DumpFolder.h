// What `--mlir-print-ir-tree-dir` writes.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace loupe::cli {

/// Joins the folder's dumps into one log, in the order in which the passes ran.
llvm::Expected<std::string> logOfFolder(const std::string &folder);

} // namespace loupe::cli

// Machine code for the host, loaded into this process but never run in it.
#pragma once

#include "analysis/check/Run.h"

#include <llvm/ExecutionEngine/RTDyldMemoryManager.h>
#include <llvm/Support/Error.h>
#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

struct Program {
  std::unique_ptr<llvm::RTDyldMemoryManager> memory;
  EntryPoint entry = nullptr;
};

/// Lowers a bufferized module that has `hooks::entry`. `optimize` pays only for long runs.
llvm::Expected<Program> compileForHost(mlir::ModuleOp module, bool optimize);

} // namespace loupe::analysis::check

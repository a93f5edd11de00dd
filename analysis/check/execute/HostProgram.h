// Machine code for the host, loaded into this process but never run in it.
#pragma once

#include "analysis/check/execute/Run.h"
#include "analysis/check/instrument/Noise.h"

#include <llvm/ExecutionEngine/RTDyldMemoryManager.h>
#include <llvm/Support/Error.h>
#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

struct Program {
  std::unique_ptr<llvm::RTDyldMemoryManager> memory;
  EntryPoint entry = nullptr;
};

struct ProgramOptions {
  /// It pays only for long runs.
  bool optimize = false;
  /// As `junkPoison` means it.
  bool reportsPoison = false;
  NoiseOptions noise;
};

/// The same code, with or without what only some runs need.
enum class Variant { Plain, WithNoise, WithRaceSearch };

/// `module` is in LLVM's dialect, and has `hooks::entry`.
llvm::Expected<Program> compileForHost(mlir::ModuleOp module, Variant variant, ProgramOptions options);

} // namespace loupe::analysis::check

// Exports the code that is estimated: as an object with its header, as LLVM IR, and as stock commands.
#pragma once

#include "analysis/cost/Estimate.h"

namespace loupe::analysis {

struct EmitOptions {
  cost::FirstPasses firstPasses;
  /// The lowerings that already ran.
  std::vector<std::string> ownSteps;
  /// As `Request::symbol`.
  std::string symbol;
};

/// LLVM may crash or hang, so call this in a child process.
llvm::Expected<EmittedCode> emitCode(mlir::FunctionOpInterface function, const Core &core,
                                     EmitOptions options);

/// Takes a function that was compiled for linking. If it uses vectors, this adds the trap on short ones.
void finishForLinking(cost::CompiledFunction &compiled, llvm::TargetMachine &target, const Core &core);

/// Returns the bytes of an ELF object. This changes the module.
llvm::Expected<std::string> objectOf(llvm::Module &module, llvm::TargetMachine &target);

} // namespace loupe::analysis

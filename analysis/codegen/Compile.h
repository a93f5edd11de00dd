// From a function to the optimized LLVM IR whose machine code is measured.
#pragma once

#include "analysis/codegen/Globals.h"
#include "analysis/codegen/Lifetimes.h"
#include "analysis/lowering/Lowering.h"
#include "analysis/shapes/AssumedArguments.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace loupe::analysis::cost {

/// The driver loads the function's parameters from a table of 64-bit words, and calls it. So the values
/// can be followed through the calling convention, while LLVM can't specialize the code on them.
inline constexpr llvm::StringLiteral driverName = "loupe.driver";
inline constexpr llvm::StringLiteral parameterTableName = "loupe.parameters";

struct Parameter {
  std::optional<int64_t> value;
  /// The function's argument that it is a part of.
  unsigned argument = 0;
  /// The value is a made-up address, far from all others.
  bool isAddress = false;
};

/// How the compiled function is called.
struct Interface {
  llvm::Function *entry = nullptr;
  /// MLIR's C interface. It is null unless the module is for linking, and for a function in the LLVM dialect.
  llvm::Function *wrapper = nullptr;
  /// The types once tensors have become memrefs. The user's passes may have added arguments.
  llvm::SmallVector<mlir::Type> arguments, results;
  /// For each argument, whether it is a buffer that the function may write to.
  std::vector<bool> mayWrite;
  Ownership ownership;
  std::vector<AbsentGlobal> absent;
};

struct CompiledFunction {
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  std::vector<Parameter> parameters;
  std::vector<Lifetime> buffers;
  /// The loop vectorizer's first reason for giving up, by the line that it names.
  std::map<int, std::string> remarks;
  Interface interface;
};

/// Runs the user's `--lowering` passes before ours, and adds them to the log, which may be null.
using FirstPasses = std::function<llvm::Error(mlir::ModuleOp, LoweringLog *)>;

struct CompileOptions {
  FirstPasses firstPasses;
  LoweringLog *log = nullptr;
  /// The module gets MLIR's C interface and the values of its globals, instead of the driver.
  bool forLinking = false;
  /// The function's name in the module. Empty for its own.
  std::string symbol;
};

/// Large constants become external symbols: their values don't change the code.
llvm::Expected<CompiledFunction> compile(mlir::FunctionOpInterface function,
                                         llvm::ArrayRef<AssumedArgument> arguments,
                                         llvm::TargetMachine &target, const CompileOptions &options = {});

/// `CompiledFunction::buffers`, without the time that the rest takes.
llvm::Expected<std::vector<Lifetime>> buffersOf(mlir::FunctionOpInterface function);

} // namespace loupe::analysis::cost

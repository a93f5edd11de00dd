// The one lowering that cost and check share. docs/cost-model.md gives its reasons.
//
//   extractFunction -> bufferize -> lowerToLlvmDialect -> translateToLlvmIr
//
// Every step keeps locations. An error is a clause such as "could not lower 'x.y' on line 3: ...".
// The context has all of MLIR's dialects and extensions registered.
#pragma once

#include <llvm/Support/Error.h>
#include <mlir/IR/BuiltinOps.h>

#include <memory>
#include <set>

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace loupe::analysis {

/// What a lowering did, in order.
struct LoweringLog {
  /// As `mlir-opt` takes them.
  std::vector<std::string> passes;
  /// Loupe's own steps, which no stock pass does.
  std::vector<std::string> ownSteps;

  /// Notes the step if it changes the module. `log` may be null.
  static void run(LoweringLog *log, mlir::ModuleOp module, llvm::StringRef name,
                  llvm::function_ref<void(mlir::ModuleOp)> step);
};

/// Leaves no tensor. A tensor argument becomes a memref of identity layout that the function may overwrite
/// unless it is marked as not writable; a tensor result becomes one that may be an argument, a constant
/// global or an allocation. Nothing is freed that a function allocates for itself.
llvm::Error bufferize(mlir::ModuleOp module, LoweringLog *log = nullptr);

struct Ownership {
  /// For each result of the entry function, whether it is a new buffer that the caller must free.
  std::vector<bool> callerFrees;
  /// The lines of the allocations for which no place is known to be safe to free them.
  std::set<int> unfreedLines;
};

/// As `bufferize`, but each buffer is freed after its last use, unless `entry` returns it.
llvm::Expected<Ownership> bufferizeAndFree(mlir::ModuleOp module, llvm::StringRef entry,
                                           LoweringLog *log = nullptr);

/// Takes a bufferized module, to which ops of the func, memref, vector, linalg, scf, arith and LLVM dialects
/// may have been added. Memrefs are passed as MLIR's unpacked descriptors.
llvm::Error lowerToLlvmDialect(mlir::ModuleOp module, LoweringLog *log = nullptr);

/// Unoptimized LLVM IR with the triple and data layout of `target`.
llvm::Expected<std::unique_ptr<llvm::Module>>
translateToLlvmIr(mlir::ModuleOp module, const llvm::TargetMachine &target, llvm::LLVMContext &context);

/// Whether the type is, or holds, one of a dialect that MLIR does not know. Nothing can lower that.
bool holdsOpaqueType(mlir::Type type);

/// Whether these steps, or `convert-to-llvm` among them, may run the pass of this name.
bool isPartOfLowering(llvm::StringRef pass);

} // namespace loupe::analysis

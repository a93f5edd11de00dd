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

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace loupe::analysis {

/// Leaves no tensor. A tensor argument becomes a memref of identity layout that the function may overwrite;
/// a tensor result becomes one that may be an argument, a constant global or an allocation. Nothing is freed
/// that a function allocates for itself.
llvm::Error bufferize(mlir::ModuleOp module);

/// Takes a bufferized module, to which ops of the func, memref, vector, linalg, scf, arith and LLVM dialects
/// may have been added. Memrefs are passed as MLIR's unpacked descriptors.
llvm::Error lowerToLlvmDialect(mlir::ModuleOp module);

/// Unoptimized LLVM IR with the triple and data layout of `target`.
llvm::Expected<std::unique_ptr<llvm::Module>>
translateToLlvmIr(mlir::ModuleOp module, const llvm::TargetMachine &target, llvm::LLVMContext &context);

} // namespace loupe::analysis

// Takes one function out of its file, so that nothing else in the file can stop its lowering.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

namespace loupe::analysis {

/// Each reference in an op, at any depth, and the symbol that it means.
using DirectUses = llvm::MapVector<mlir::SymbolRefAttr, mlir::Operation *>;
DirectUses directUsesOf(mlir::Operation *user, mlir::SymbolTableCollection &tables);

/// `users`, then the symbols that they use, directly or not.
llvm::SmallVector<mlir::Operation *> symbolsUsedBy(llvm::ArrayRef<mlir::Operation *> users);

/// A new flat module whose first op is a public copy of `function`, under its own name, followed by copies
/// of the symbols that it uses, directly or not. Those from nested modules are renamed where names clash.
mlir::OwningOpRef<mlir::ModuleOp> extractFunction(mlir::FunctionOpInterface function);

} // namespace loupe::analysis

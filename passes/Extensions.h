// Users' own dialects and passes, as `mlir-opt` takes them.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <mlir/IR/DialectRegistry.h>

namespace loupe::passes {

/// Runs the plugins' code. Once in a process: passes can't be registered twice.
llvm::Error loadPlugins(mlir::DialectRegistry &registry, llvm::ArrayRef<std::string> dialectPlugins,
                        llvm::ArrayRef<std::string> passPlugins);

/// Makes each context of this registry know the dialects that the IRDL files define.
llvm::Error addIrdlDialects(mlir::DialectRegistry &registry, llvm::ArrayRef<std::string> files);

} // namespace loupe::passes

// Makes a function of one layer, which compiles to the code that the layer has in its own function.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace loupe::analysis {

struct IsolatedLayer {
  /// In no module. The symbols that it names are those in sight of the layer.
  mlir::OwningOpRef<mlir::func::FuncOp> function;
  /// The op that each of its ops is a copy of.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> originals;
  /// It takes an integer or a `?` size, so its work depends on what is around it.
  bool dependsOnContext = false;
  /// See `Surroundings::freshArguments`.
  uint32_t freshArguments = 0;
};

/// Its operands, and the values that its regions take from outside.
llvm::SetVector<mlir::Value> inputsOf(mlir::Operation *op);

/// The value of a constant tensor, unless that is dense and has at most `fewElements`. Null for other ops.
mlir::ElementsAttr weightOf(mlir::Operation *op, int64_t fewElements);

/// `ops` are neighbours at the top of a function, but for support ops. Those are copied along. What other
/// layers give becomes an argument, which may be overwritten only if nothing later needs it.
IsolatedLayer isolate(llvm::ArrayRef<mlir::Operation *> ops, const llvm::DenseSet<mlir::Operation *> &dead);

/// The ops at the top of the function that have no effect, and whose results nothing needs.
llvm::DenseSet<mlir::Operation *> deadOpsOf(mlir::FunctionOpInterface function);

} // namespace loupe::analysis

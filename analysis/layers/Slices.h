// Cuts two versions of a function into slices that can be run by themselves. If each slice computes the same
// on both sides, so do the functions.
//
// It cuts at the ops that can't be run, such as those of an unknown dialect. Those are fences, and both
// versions must have the same ones in the same order. It also cuts between layers, where both versions pass
// one value from the same layer to the same layers. What is plainly the same code on both sides is left out.
// A slice takes as arguments only values that are known to agree, so a wrong connection shows in a slice.
#pragma once

#include <llvm/Support/Error.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/IRMapping.h>

namespace loupe::analysis {

using OpsOfSides = std::array<llvm::SmallVector<mlir::Operation *>, 2>;

/// Each pair has the before side first.
struct Slice {
  OpsOfSides ops;
  std::array<llvm::SmallVector<mlir::Value>, 2> outputs;
  /// Which argument each value of either side becomes.
  llvm::DenseMap<mlir::Value, unsigned> argumentOf;
  llvm::SmallVector<mlir::Type> argumentTypes;
  /// The last op of the before side that it is about, or else the fence.
  mlir::Operation *subject = nullptr;
  /// It takes an integer whose range a pass may have known, so not every input may occur.
  bool mayRelyOnContext = false;

  /// Equal for slices that differ only in where their arguments come from.
  uint64_t hash() const;
  /// A function in no module. `copies` gets its ops.
  mlir::func::FuncOp build(int side, mlir::IRMapping &copies) const;
};

/// For the ops at the top of both functions, a number that those of one layer share.
using LayerNumbers = llvm::DenseMap<mlir::Operation *, int64_t>;

/// Without `layers`, it cuts only at fences. An error says why the change can't be cut out.
llvm::Expected<std::vector<Slice>> slicesOf(mlir::FunctionOpInterface before, mlir::FunctionOpInterface after,
                                            const LayerNumbers &layers = LayerNumbers());

} // namespace loupe::analysis

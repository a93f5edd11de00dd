// What two versions of a function compute between the ops that can't be run, such as those of an unknown
// dialect.
//
// Those ops are fences. Both versions must have the same ones in the same order. Whatever reaches a fence, or
// touches memory on the way to it, and is not plainly the same code on both sides, is a slice. If each slice
// computes the same on both sides, so do the functions.
#pragma once

#include <llvm/Support/Error.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace loupe::analysis {

struct Slice {
  /// With one signature, and in no module. What they take from fences and from outside are arguments.
  std::array<mlir::OwningOpRef<mlir::func::FuncOp>, 2> sides;
  /// The last op of the before side that it is about, or else the fence.
  mlir::Operation *subject = nullptr;
  /// It takes an integer whose range a pass may have known, so not every input may occur.
  bool mayRelyOnContext = false;
};

/// An error says why the change can't be cut out.
llvm::Expected<std::vector<Slice>> slicesOf(mlir::FunctionOpInterface before,
                                            mlir::FunctionOpInterface after);

} // namespace loupe::analysis

// TOSA ops are read through MLIR's own lowering of each, so no transform has to know their meaning.
#pragma once

#include "passes/Transform.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/IRMapping.h>

namespace loupe::passes {

bool isTosa(mlir::Operation *op);

/// One TOSA op as linalg, in a module of its own. The user's IR is not touched.
class LoweredTosa {
public:
  /// Null if MLIR can't lower the op.
  static std::shared_ptr<const LoweredTosa> of(mlir::Operation *op);

  /// The op that gives the result.
  mlir::Operation *last() const { return body().getTerminator()->getOperand(0).getDefiningOp(); }
  /// The first new op that `isWanted` accepts, or null.
  mlir::Operation *find(llvm::function_ref<bool(mlir::Operation *)> isWanted) const;
  /// The user's value that this one stands for, or else itself.
  mlir::Value original(mlir::Value value) const { return originals.lookupOrDefault(value); }
  bool holds(mlir::Value value) const {
    return module.get()->isAncestor(value.getParentBlock()->getParentOp());
  }

  /// Puts the new ops in the place of the TOSA op, and returns the copy of `wanted`.
  mlir::Operation *replace(mlir::RewriterBase &rewriter, mlir::Operation *op, mlir::Operation *wanted) const;

private:
  mlir::Block &body() const { return module.get().getBody()->front().getRegion(0).front(); }
  mlir::Value copyOperand(mlir::Value value, mlir::IRMapping &copies);

  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::IRMapping originals;
};

/// Makes the transform take its `tosaOps` too. It lowers only the op that it rewrites.
Transform withTosaSites(Transform transform);

} // namespace loupe::passes

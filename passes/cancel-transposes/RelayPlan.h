// Which ops to relay around one transpose, so that the fewest elements are transposed.
#pragma once

#include "passes/cancel-transposes/Layout.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Error.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

namespace loupe::passes::transposes {

struct RelayPlan {
  /// Of every value that the ops below use or define.
  llvm::MapVector<mlir::Value, Layout> layouts;
  /// The ops to build again on relaid values, each after those that it uses.
  llvm::MapVector<mlir::Operation *, OpLayouts> relaid;
  /// Transposes whose source is the relaid form of their result. They go unless that is still needed.
  llvm::SetVector<mlir::Operation *> entries;
  /// Transposes whose result is the relaid form of their source. They go.
  llvm::SetVector<mlir::Operation *> exits;
  int64_t removed = 0;
  /// Where a relaid op meets one that is not.
  int64_t added = 0;
};

/// A plan in which `site` goes, and after which there are fewer transposes, of no more elements.
/// An error says why there is none.
llvm::Expected<RelayPlan> planAround(mlir::vector::TransposeOp site);

} // namespace loupe::passes::transposes

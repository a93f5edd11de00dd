// Decides which ops around a transpose to permute, so that the fewest elements are transposed.
#pragma once

#include "passes/cancel-transposes/Layout.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Error.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include <memory>

namespace loupe::passes::transposes {

struct PermutationPlan {
  /// Has a layout for every value that the ops below use or define.
  llvm::MapVector<mlir::Value, Layout> layouts;
  /// The ops to build again on permuted values, each after those that it uses.
  llvm::MapVector<mlir::Operation *, OpLayouts> permuted;
  /// Transposes whose source is the permuted form of their result. They go unless that is still needed.
  llvm::SetVector<mlir::Operation *> entries;
  /// Transposes whose result is the permuted form of their source. They go.
  llvm::SetVector<mlir::Operation *> exits;
  llvm::DenseSet<mlir::Operation *> removed;
  /// Counts the new transposes, which are needed where a permuted op meets one that is not.
  int64_t added = 0;
};

/// Searches around each site. The transposes at the boundary of a large neighbourhood would each find it
/// again, so they share its answer.
class PermutationPlanner {
public:
  /// A plan in which `site` goes, and after which there are fewer transposes, of no more elements.
  /// An error says why there is none.
  llvm::Expected<std::shared_ptr<const PermutationPlan>> planAround(mlir::vector::TransposeOp site);

  /// Call this after a rewrite, which may have erased the plans' ops. Unprofitable searches stay cached.
  void forgetPlans() { gains.clear(); }

  struct Answer {
    /// Null if it gains nothing.
    std::shared_ptr<const PermutationPlan> plan;
    /// The name of the nearest op that a transpose can't pass, if any.
    llvm::StringRef obstacle;
  };

private:
  Answer search(mlir::vector::TransposeOp site, bool downstream);

  /// By the transpose, and whether the search from it goes downstream.
  using Answers = llvm::DenseMap<std::pair<mlir::Operation *, int>, Answer>;
  Answers gains;
  Answers losses;
};

} // namespace loupe::passes::transposes

// A copy of a part's IR for transforms to change, which remembers what each op was.
#pragma once

#include "engine/document/Part.h"

#include <mlir/IR/IRMapping.h>
#include <mlir/IR/PatternMatch.h>

namespace loupe::engine {

/// The mapping to the original ops is only a hint. A pass notifies no listener, and may put a new op at a
/// freed address, so the edit relies only on comparing the two IRs.
class Draft : public mlir::RewriterBase::Listener {
public:
  /// The functions in `setAside` are not copied, and their text stays as it is.
  explicit Draft(const Part &part, llvm::DenseSet<mlir::Operation *> setAside = {});

  mlir::ModuleOp root() const { return *copy; }
  mlir::Operation *copyOf(mlir::Operation *original) const { return copies.lookupOrNull(original); }
  mlir::Operation *originalOf(mlir::Operation *op) const { return originals.lookup(op); }
  /// The written op that this one is, or was made from, by its location.
  mlir::Operation *sourceOf(mlir::Operation *op) const { return sourceAt(op->getLoc()); }
  mlir::Operation *sourceAt(mlir::Location location) const;
  mlir::Value sourceOf(mlir::BlockArgument argument) const;
  /// The original value that a rewriter replaced by this one.
  mlir::Value replacedBy(mlir::Value value) const { return replaced.lookup(value); }

  /// A new copy of `original`, in no block.
  mlir::Operation *copyAgain(mlir::Operation *original, mlir::IRMapping &values);

  /// The ops that rewriters have created and not erased, and the written ops that they have erased, since
  /// these were last cleared.
  llvm::DenseSet<mlir::Operation *> inserted;
  llvm::SmallVector<mlir::Operation *> erased;
  /// As `Part::fusedInto`.
  std::map<int64_t, int64_t> fusedInto;
  /// These resources must be appended to the text.
  std::vector<mlir::DenseResourceElementsAttr> newResources;

  void notifyOperationInserted(mlir::Operation *, mlir::OpBuilder::InsertPoint previous) override;
  void notifyOperationReplaced(mlir::Operation *op, mlir::ValueRange replacement) override;
  void notifyOperationModified(mlir::Operation *op) override;
  void notifyOperationErased(mlir::Operation *op) override;

  const Part &part;
  const llvm::DenseSet<mlir::Operation *> setAside;

private:
  mlir::Operation *copyModule(mlir::Operation *module);
  void remember(mlir::Operation *original);

  mlir::IRMapping copies;
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> originals;
  llvm::DenseMap<mlir::Location, mlir::Operation *> opAt;
  llvm::DenseMap<mlir::Location, mlir::Value> argumentAt;
  llvm::DenseMap<mlir::Value, mlir::Value> replaced;
  mlir::OwningOpRef<mlir::ModuleOp> copy;
};

} // namespace loupe::engine

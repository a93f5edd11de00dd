// Finds values for the `?` sizes of a function's arguments at which its ops are valid. The ops give linear
// constraints, and MLIR's Presburger library solves them. The estimate and the check differ only in the
// values that they prefer.
#pragma once

#include <mlir/Analysis/Presburger/IntegerRelation.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

namespace loupe::analysis {

/// The shape of a tensor or memref argument. An unranked one has the shape that the function casts it to.
llvm::ArrayRef<int64_t> shapeOfArgument(mlir::Value argument);

class SizeSolver {
public:
  /// A `?` of an argument, or an `index` argument that is used as a size.
  struct Unknown {
    unsigned argument;
    std::optional<int64_t> dimension;

    bool operator==(const Unknown &) const = default;
  };

  /// A dimension that several loops index together, as they do the input of a convolution. Each size is an
  /// expression whose dimensions are the unknowns.
  struct Window {
    mlir::AffineExpr extent;
    llvm::SmallVector<mlir::AffineExpr> reductionTrips;
    llvm::SmallVector<mlir::AffineExpr> parallelTrips;
  };

  /// Reads the function's layouts, and the linalg ops, copies and casts in it and in its callees.
  explicit SizeSolver(mlir::FunctionOpInterface function);

  llvm::ArrayRef<Unknown> unknowns() const { return variables; }
  llvm::ArrayRef<Window> windows() const { return foundWindows; }
  /// Returns null if the size is not one of the unknowns.
  mlir::AffineExpr sizeOf(Unknown unknown) const;

  // These narrow the solutions as far as they can while leaving one, so earlier calls take precedence.
  void preferAtLeast(mlir::AffineExpr size, int64_t value);
  void prefer(mlir::AffineExpr size, int64_t value);

  bool isFixed(mlir::AffineExpr size) const;
  /// The smallest solution that is left, with a value for each unknown.
  llvm::SmallVector<int64_t> solve() const;

private:
  class ConstraintReader;
  using Row = llvm::SmallVector<llvm::DynamicAPInt>;

  /// Its factors and then its constant. Nothing for a size that is null, or not linear.
  std::optional<Row> flatten(mlir::AffineExpr size) const;
  std::pair<int64_t, int64_t> boundsOf(const Row &size) const;
  /// Demands that `size` is at least zero, or zero, unless that would leave no solution.
  bool tryToAdd(mlir::AffineExpr size, bool isEquality = false);

  mlir::MLIRContext *context;
  std::vector<Unknown> variables;
  std::vector<Window> foundWindows;
  mlir::presburger::IntegerPolyhedron solutions{mlir::presburger::PresburgerSpace::getSetSpace()};
};

} // namespace loupe::analysis

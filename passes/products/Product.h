// A convolution or a matmul of any layout: loops that add the products of two arrays' elements to a third's.
#pragma once

#include "passes/emit/Emitter.h"
#include "passes/emit/Operands.h"

#include <mlir/IR/TypeUtilities.h>

namespace loupe::passes::products {

/// A tensor or a memref, as the loops see it.
struct View {
  View() = default;
  View(mlir::Value array, Subscripts subscripts);

  bool uses(unsigned loop) const;
  /// The distance between the elements that neighbouring trips take, if those lie in one row.
  std::optional<int64_t> stepAlong(unsigned loop) const;
  int64_t bytes() const;
  /// Joins a dimension to the one before it.
  void collapse(unsigned dim);

  mlir::Value array;
  /// Where dimensions are joined, `array` is still to be collapsed by `groups`.
  llvm::SmallVector<int64_t> shape;
  llvm::SmallVector<mlir::ReassociationIndices> groups;
  Subscripts subscripts;
};

/// An op of the body that an element goes through before it is multiplied: a cast, or less a zero point.
struct Conversion {
  mlir::Operation *op = nullptr;
  mlir::Value zeroPoint;
};

struct Factor : View {
  using View::View;
  llvm::SmallVector<Conversion, 2> conversions;
};

struct Product {
  llvm::SmallVector<int64_t> extents;
  std::array<Factor, 2> factors;
  View output;

  /// An error says why `emitProduct` can't handle the op. Gaps in memrefs are not checked here.
  static llvm::Expected<Product> read(mlir::Operation *op);

  mlir::Type element() const { return mlir::getElementTypeOrSelf(output.array); }
  /// Those that make more than one trip: in the order of the output, and in that of a factor.
  llvm::SmallVector<unsigned> parallelLoops() const;
  llvm::SmallVector<unsigned> reductionLoops(const View &order) const;

  /// Drops unit loops, and collapses any two loops that all three arrays allow.
  void simplify(bool onlyReductions = false);
};

enum class Kind { None, Convolution, Matmul };

/// By a named op's interfaces, and by the maps and body of a `linalg.generic`.
Kind kindOf(mlir::Operation *op);

} // namespace loupe::passes::products

// A tensor or a memref of static shape, as a nest of loops indexes it.
#pragma once

#include "passes/emit/Emitter.h"
#include "passes/emit/Operands.h"

#include <mlir/IR/TypeUtilities.h>

namespace loupe::passes {

struct View {
  View() = default;
  View(mlir::Value array, Subscripts subscripts);

  mlir::Type element() const { return mlir::getElementTypeOrSelf(array); }
  std::optional<unsigned> dimOf(unsigned loop) const;
  bool uses(unsigned loop) const { return dimOf(loop).has_value(); }
  /// The distance between the elements that neighbouring trips take, if those lie in one row.
  std::optional<int64_t> stepAlong(unsigned loop) const;
  /// Whether a vector along the loop is one load, of which at most every other element is dropped.
  bool isLoadable(unsigned loop) const { return stepAlong(loop).value_or(3) <= 2; }
  /// Whether a window slides over it.
  bool slides(llvm::ArrayRef<int64_t> extents) const;
  /// The sizes of the box that so many trips of each loop reach.
  llvm::SmallVector<int64_t> span(llvm::ArrayRef<int64_t> trips) const;
  int64_t bytes() const;
  /// Its terms, with the strides of a row-major array as their factors.
  Subscript linearized() const;
  /// Joins a dimension to the one before it.
  void collapse(unsigned dim);
  /// Makes the loop's first trip take what its trip `start` took.
  void advance(unsigned loop, Index start);

  mlir::Value array;
  /// Where dimensions are joined, `array` is still to be collapsed by `groups`.
  llvm::SmallVector<int64_t> shape;
  llvm::SmallVector<mlir::ReassociationIndices> groups;
  Subscripts subscripts;

  /// `factor` times `by` is added to the subscript of `dim`.
  struct Shift {
    unsigned dim = 0;
    Index by;
    int64_t factor = 1;
  };
  llvm::SmallVector<Shift, 2> shifts;
  /// It is a 1-D buffer of our own, so a gather from it can be lowered under any bufferization.
  bool isScratch = false;
};

/// Subscripts in which each dimension has the loop of its own number.
Subscripts identitySubscripts(size_t rank);

} // namespace loupe::passes

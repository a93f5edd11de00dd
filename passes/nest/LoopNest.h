// Loops of static extents that reduce some inputs, and write an element-wise function of each sum.
#pragma once

#include "passes/nest/Expression.h"

namespace loupe::passes {

/// An op of the body that an element goes through before it is used: a cast, or less a zero point.
struct Conversion {
  mlir::Operation *op = nullptr;
  mlir::Value zeroPoint;
};

/// A `tensor.pad` that is not carried out.
struct Padding {
  mlir::Value source;
  llvm::SmallVector<int64_t> low, high;
  /// It has one node.
  Expression value;
};

struct Input : View {
  using View::View;
  llvm::SmallVector<Conversion, 2> conversions;
  /// If set, `array` only gives the type. The elements are read through passes/nest/PaddedTiles.h.
  std::optional<Padding> padding;
};

struct LoopNest {
  llvm::SmallVector<int64_t> extents;
  /// The two factors of a product, or what is pooled. A nest that only maps elements has none.
  llvm::SmallVector<Input, 2> inputs;
  View output;
  /// What each sum starts from.
  Expression start;
  /// What is written for each sum.
  Expression epilogue;

  /// Makes each sum start from the array's element, and end there.
  void addTo(const View &array);
  /// Takes a later value of the output's tensor, such as the one that a loop carries.
  void writeTo(mlir::Value array);
  mlir::Type sumType() const { return start.result().type; }
  /// Those of `start` and `epilogue`.
  llvm::SmallVector<View *> leaves();
  llvm::SmallVector<View *> views();

  /// Those that make more than one trip: in the order of the output, and in that of an input.
  llvm::SmallVector<unsigned> parallelLoops() const;
  llvm::SmallVector<unsigned> reductionLoops(const View &order) const;

  /// Drops unit loops, and collapses any two loops that all arrays allow.
  void simplify(bool onlyReductions = false);
  /// Keeps only the loop's trips in `piece`.
  void restrictTo(unsigned loop, const Piece &piece);
};

} // namespace loupe::passes

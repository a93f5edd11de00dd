// The operands of a linalg op: whether vector code can take them, and how its loops index them.
#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

int64_t bitsOf(mlir::Type element);
/// Each error is a reason to decline.
llvm::Error checkElement(mlir::Type element);
llvm::Error checkOperand(mlir::Type type, bool onTensors);
Refusal refuseGaps(mlir::ValueRange arrays);
/// An `arith` cast of one operand, which works on vectors too. `arith.scaling_extf` has two.
bool isPlainCast(mlir::Operation *op);

struct Term {
  unsigned loop = 0;
  int64_t factor = 1;
  /// Where a loop is taken in pieces, this is the factor of a piece's start. It differs in an array that is
  /// packed piece by piece, and is 0 in a buffer that holds one piece.
  int64_t startFactor = factor;

  bool operator==(const Term &) const = default;
};

/// The sum of its terms, as in `2 * row + tap`.
using Subscript = llvm::SmallVector<Term, 2>;
using Subscripts = llvm::SmallVector<Subscript, 4>;

/// Nothing unless all factors are positive, no loop comes twice, and nothing else is added.
std::optional<Subscripts> subscriptsOf(mlir::AffineMap map);

} // namespace loupe::passes

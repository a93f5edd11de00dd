// One view of every op that computes each element of a static tensor from one element of each operand: an
// activation, a batch norm, a transpose, a broadcast or a fill, in linalg or in TOSA.
#pragma once

#include "passes/groups/Tosa.h"
#include "passes/nest/Expression.h"

#include <mlir/Dialect/Linalg/IR/Linalg.h>

namespace loupe::passes {

class Elementwise {
public:
  /// `op` may be null.
  static std::optional<Elementwise> read(mlir::Operation *op);

  struct Operand {
    mlir::Value value;
    mlir::BlockArgument argument;
    /// From the dimensions of the result to its own.
    mlir::AffineMap map;

    /// Its subscripts where the result has these.
    Subscripts at(const Subscripts &result) const;
  };

  /// The operand whose elements it only moves or repeats, if that is all it does.
  const Operand *moved() const;
  /// Appends the body, and returns the number of its result. `nodeOf` gives that of an operand's element.
  unsigned appendTo(Expression &expression, llvm::function_ref<unsigned(const Operand &)> nodeOf) const;

  /// Those that the body reads.
  llvm::SmallVector<Operand> operands;
  /// Set for TOSA. It owns the body, and any constant that the lowering made.
  std::shared_ptr<const LoweredTosa> lowered;

private:
  mlir::Block *body = nullptr;
};

/// A constant where the value is one, so that it need not be in scope.
Expression::Node nodeOfScalar(mlir::Value scalar);

/// Whether it is a transpose, or a `linalg.generic` that only permutes or broadcasts.
bool isRearrangement(mlir::Operation *op);

} // namespace loupe::passes

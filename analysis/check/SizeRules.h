// How a function's `?` sizes must relate for its ops to be valid.
#pragma once

#include "analysis/check/Signature.h"

#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::check {

class SizeRules {
public:
  /// A `?` of an argument, or an `index` argument that is used as a size.
  struct Unknown {
    unsigned argument;
    std::optional<int64_t> dimension;

    bool operator==(const Unknown &) const = default;
  };

  /// Reads the rules off the linalg ops, copies and casts of a bufferized module, and off the layouts.
  SizeRules(mlir::ModuleOp module, const Signature &signature);

  llvm::ArrayRef<Unknown> unknowns() const { return variables; }

  /// Moves `sizes`, one for each unknown, to nearby values that keep the rules. False if it found none.
  bool repair(Sizes &sizes, llvm::ArrayRef<bool> fixed) const;

private:
  /// constant + factors · sizes is zero, or at least zero.
  struct Rule {
    Sizes factors;
    int64_t constant;
    bool isEquality;
  };

  void addLayoutRules(unsigned argument, const Parameter &parameter);
  void addOpRules(mlir::Operation *op);
  /// In the unknowns, as dimensions. Null where it is not known.
  mlir::AffineExpr sizeOf(mlir::Value shaped, int64_t dimension);
  mlir::AffineExpr variableFor(Unknown unknown);
  void add(mlir::AffineExpr larger, mlir::AffineExpr smaller, bool isEquality);

  mlir::MLIRContext *context;
  std::vector<Unknown> variables;
  std::vector<Rule> rules;
};

} // namespace loupe::analysis::check

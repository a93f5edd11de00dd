// The scalar ops that compute one element from the elements of other arrays.
#pragma once

#include "passes/nest/View.h"

namespace loupe::passes {

class Expression {
public:
  /// At most one of `op`, `scalar`, `constant` and `view` is set. With none, it is the nest's finished sum.
  struct Node {
    mlir::Type type;
    /// An op of a layer's body, which is copied with `operands` as its own.
    mlir::Operation *op = nullptr;
    llvm::SmallVector<unsigned, 3> operands;
    mlir::Value scalar;
    mlir::TypedAttr constant;
    std::optional<View> view;

    bool isSum() const { return !op && !scalar && !constant && !view; }
  };

  Expression() = default;
  explicit Expression(Node node) { add(std::move(node)); }
  explicit Expression(const View &view) : Expression(Node{.type = view.element(), .view = view}) {}
  explicit Expression(mlir::TypedAttr value) : Expression(Node{.type = value.getType(), .constant = value}) {}

  /// Each gives the number of the new result.
  unsigned add(Node node);
  unsigned append(const Expression &other);

  /// The nodes that `root` needs, with that as the result.
  Expression prunedTo(unsigned root) const;
  /// The same, with `value` in the place of the sum.
  Expression withSum(const Expression &value) const;

  const Node &result() const { return nodes.back(); }
  /// The bits of its widest value.
  int64_t widestBits() const;
  /// Whether RVV has instructions for all of it. A vector of any other op would be taken apart again.
  bool isVectorizable() const;

  /// Each comes after its operands, and the last is the result.
  std::vector<Node> nodes;
};

} // namespace loupe::passes

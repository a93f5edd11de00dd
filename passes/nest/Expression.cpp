#include "passes/nest/Expression.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Math/IR/Math.h>

using namespace mlir;

namespace loupe::passes {
namespace {

bool hasVectorInstructions(Operation *op) {
  if (isa<arith::ArithDialect>(op->getDialect()))
    return !isa<arith::RemFOp, arith::ScalingExtFOp, arith::ScalingTruncFOp>(op);
  return isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp, math::FloorOp, math::FmaOp,
             math::RoundEvenOp, math::RsqrtOp, math::SqrtOp>(op) ||
         op->getName().getStringRef() == "tosa.apply_scale";
}

} // namespace

unsigned Expression::add(Node node) {
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

unsigned Expression::append(const Expression &other) {
  const size_t first = nodes.size();
  for (const Node &node : other.nodes)
    for (unsigned &operand : nodes.emplace_back(node).operands)
      operand += first;
  return nodes.size() - 1;
}

Expression Expression::prunedTo(unsigned root) const {
  llvm::BitVector needed(root + 1);
  needed.set(root);
  for (const unsigned index : llvm::reverse(llvm::seq(root + 1)))
    for (const unsigned operand : needed[index] ? nodes[index].operands : ArrayRef<unsigned>())
      needed.set(operand);
  Expression pruned;
  SmallVector<unsigned> numbers(root + 1);
  for (const unsigned index : needed.set_bits()) {
    numbers[index] = pruned.add(nodes[index]);
    for (unsigned &operand : pruned.nodes.back().operands)
      operand = numbers[operand];
  }
  return pruned;
}

Expression Expression::withSum(const Expression &value) const {
  Expression whole = value;
  SmallVector<unsigned> numbers;
  for (Node node : nodes) {
    for (unsigned &operand : node.operands)
      operand = numbers[operand];
    numbers.push_back(node.isSum() ? value.nodes.size() - 1 : whole.add(node));
  }
  return whole.prunedTo(numbers.back());
}

int64_t Expression::widestBits() const {
  int64_t bits = 8;
  for (const Node &node : nodes)
    if (!node.scalar && !node.constant)
      bits = std::max(bits, bitsOf(node.type));
  return bits;
}

bool Expression::isVectorizable() const {
  return llvm::all_of(nodes, [](const Node &node) {
    const bool isMask = node.type.isInteger(1) && !node.view;
    return (!node.op || hasVectorInstructions(node.op)) &&
           (isMask || !llvm::errorToBool(checkElement(node.type)));
  });
}

} // namespace loupe::passes

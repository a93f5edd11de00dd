// Puts a group's new code in the place of its members.
#include "passes/emit/DeadOps.h"
#include "passes/emit/Provenance.h"
#include "passes/groups/Group.h"
#include "support/text/Numbers.h"

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Tosa/IR/TosaOps.h>
#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace loupe::passes {

Emitter Group::begin(RewriterBase &rewriter, Operation *named) {
  Operation *place = site;
  for (const Expression::Node &node : nest.epilogue.nodes)
    if (const Value value = node.view ? node.view->array : node.scalar)
      if (Operation *source = value.getDefiningOp();
          source && source->getBlock() == site->getBlock() && !source->isBeforeInBlock(place))
        place = source->getNextNode();
  Emitter emitter(rewriter, named, place);
  for (View *leaf : nest.leaves())
    if (TypedAttr elements;
        llvm::any_of(lowerings, [&](const auto &it) { return it && it->holds(leaf->array); }) &&
        matchPattern(leaf->array, m_Constant(&elements)))
      leaf->array = emitter.constant(elements);
  return emitter;
}

void Group::chooseDestination(Emitter &emitter) {
  const Expression::Node *start = nest.start.nodes.empty() ? nullptr : &nest.start.result();
  const auto isStart = [&](Value value) {
    return start && start->view && start->view->array == value &&
           start->view->subscripts == nest.output.subscripts;
  };
  if (!result)
    return;
  // To write into a tensor that others read, bufferization would copy it. A computed one would stay alive.
  Value destination = result;
  bool isShared = false;
  while (auto op = destination.getDefiningOp<DestinationStyleOpInterface>()) {
    if (isStart(destination) || !(members.contains(op) || isa<linalg::FillOp>(op) || isRearrangement(op)))
      break;
    destination = op.getTiedOpOperand(cast<OpResult>(destination))->get();
    isShared |= llvm::any_of(destination.getUsers(),
                             [&](Operation *it) { return it != op && !members.contains(it); });
  }
  Operation *source = destination.getDefiningOp();
  const bool isInScope = !source || source->getBlock() != site->getBlock() ||
                         source->isBeforeInBlock(&*emitter.rewriter.getInsertionPoint());
  const bool isFree =
      isa_and_present<tensor::EmptyOp>(source) ||
      (!isShared &&
       (!source ||
        isa<tensor::ExtractSliceOp, bufferization::AllocTensorOp, bufferization::ToTensorOp>(source)));
  if (!isStart(destination) && !(isInScope && isFree))
    destination = emitter.allocate(result, getAsIndexOpFoldResult(result.getContext(), shapeOf(result)),
                                   getElementTypeOrSelf(result));
  nest.output.array = destination;
}

std::string Group::finish(Emitter &emitter, Value output) {
  if (!result) {
    emitter.finish({}, site);
    return ".";
  }
  bool hadFill = false;
  int64_t pads = 0, transposes = 0, others = 0;
  const auto count = [&](Operation *op) {
    if (op == site || isReshape(op) || op->getNumOperands() == 0)
      return;
    if (isa<linalg::FillOp>(op))
      hadFill = true;
    else
      ++(isa<tensor::PadOp, tosa::PadOp>(op) ? pads : isRearrangement(op) ? transposes : others);
  };
  Operation *last = result.getDefiningOp();
  const Values operands = last->getOperands();
  count(last);
  emitter.finish(output, last);
  eraseIfDead(emitter.rewriter, operands, count);

  std::vector<std::string> fused;
  for (const auto &[number, noun] :
       {std::pair(pads, "pad"), {transposes, "rearrangement"}, {others, "element-wise layer"}})
    if (number > 0)
      fused.push_back(counted(number, noun));
  return (hadFill ? "; the fill of its output became the starting value" : "") +
         (fused.empty() ? "" : "; it also does the work of " + llvm::join(fused, ", ")) + ".";
}

} // namespace loupe::passes

#include "passes/pooling/Generic.h"

#include "passes/emit/Emitter.h"
#include "passes/emit/Operands.h"

#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace loupe::passes::pooling {
namespace {

struct NamedForm {
  std::string name;
  SmallVector<int64_t> strides, dilations;
  /// How many dimensions of one element go in front of the input's and the output's.
  unsigned lacking = 0;

  SmallVector<int64_t> shapeFor(Value array) const {
    SmallVector<int64_t> shape(lacking, 1);
    llvm::append_range(shape, shapeOf(array));
    return shape;
  }

  SmallVector<ReassociationIndices> groupsFor(Value array) const {
    SmallVector<ReassociationIndices> groups(shapeOf(array).size());
    for (const int64_t dim : llvm::seq<int64_t>(lacking + groups.size()))
      groups[std::max<int64_t>(dim - lacking, 0)].push_back(dim);
    return groups;
  }
};

std::optional<NamedForm> namedFormOf(linalg::GenericOp op) {
  const SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  const std::optional<Subscripts> input = subscriptsOf(maps[0]);
  if (!input || !maps[1].isProjectedPermutation() || !maps[2].isProjectedPermutation() ||
      input->size() != maps[2].getNumResults() || maps[1].getNumResults() != op.getNumReductionLoops() ||
      maps[2].getNumResults() != op.getNumParallelLoops())
    return std::nullopt;
  NamedForm form;
  SmallVector<unsigned> taps;
  // A letter for each dimension: whether a window slides along it.
  std::string layout;
  for (auto [dim, subscript] : llvm::enumerate(*input)) {
    Subscript terms = subscript;
    const unsigned own = maps[2].getDimPosition(dim);
    std::ranges::stable_partition(terms, [&](Term term) { return term.loop == own; });
    if (terms.empty() || terms.size() > 2 || terms[0].loop != own ||
        !linalg::isParallelIterator(op.getIteratorTypesArray()[own]) ||
        (terms.size() == 1 && terms[0].factor != 1))
      return std::nullopt;
    layout += terms.size() == 2 ? 'w' : '-';
    if (terms.size() == 2) {
      form.strides.push_back(terms[0].factor);
      form.dilations.push_back(terms[1].factor);
      taps.push_back(terms[1].loop);
    }
  }
  // A sum of floats depends on the order of the window's loops.
  SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  if (taps != reductions ||
      maps[1] != AffineMap::getMultiDimMapWithTargets(op.getNumLoops(), taps, op.getContext()))
    return std::nullopt;
  static const llvm::StringMap<StringRef> names = {
      {"-w-", "nwc"}, {"-ww-", "nhwc"}, {"-www-", "ndhwc"}, {"--w", "ncw"}, {"--ww", "nchw"}};
  for (; form.lacking <= 2; ++form.lacking, layout.insert(0, "-"))
    if (names.contains(layout)) {
      form.name = "linalg.pooling_" + names.at(layout).str() + "_max";
      return form;
    }
  return std::nullopt;
}

Operation *build(OpBuilder &builder, linalg::GenericOp generic, const NamedForm &form, ValueRange operands) {
  OperationState state(generic.getLoc(), form.name);
  state.addOperands(operands);
  if (generic->getNumResults() > 0)
    state.addTypes(operands.back().getType());
  state.addAttribute("strides", builder.getI64TensorAttr(form.strides));
  state.addAttribute("dilations", builder.getI64TensorAttr(form.dilations));
  state.addAttribute("operandSegmentSizes", builder.getDenseI32ArrayAttr({2, 1}));
  IRMapping mapping;
  Region &body = *state.addRegion();
  generic.getRegion().cloneInto(&body, mapping);
  Operation *combiner = body.front().getTerminator()->getOperand(0).getDefiningOp();
  if (combiner->getOperand(1) == body.getArgument(2))
    combiner->setOperands({combiner->getOperand(1), combiner->getOperand(0)});
  return builder.create(state);
}

} // namespace

bool isGenericPooling(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || generic.getNumDpsInputs() != 2 || generic.getNumDpsInits() != 1 ||
      generic.getNumReductionLoops() == 0 || generic.getIndexingMapsArray().front().isProjectedPermutation())
    return false;
  Block &body = *generic.getBody();
  Operation *combiner = body.getTerminator()->getOperand(0).getDefiningOp();
  return body.getArgument(1).use_empty() && combiner && combiner->hasTrait<OpTrait::IsCommutative>() &&
         combiner->getNumOperands() == 2 && llvm::is_contained(combiner->getOperands(), body.getArgument(2));
}

Refusal matchAsNamed(Operation *op, function_ref<Refusal(Operation *)> match) {
  for (const Type type : op->getOperandTypes())
    if (llvm::Error error = checkOperand(type, op->getNumResults() == 1))
      return llvm::toString(std::move(error));
  const auto generic = cast<linalg::GenericOp>(op);
  const std::optional<NamedForm> form = namedFormOf(generic);
  if (!form)
    return "its dimensions or its window's are not in the order of any linalg.pooling op";
  if (Refusal refusal = form->lacking > 0 ? refuseGaps({op->getOperand(0), op->getOperand(2)}) : std::nullopt)
    return refusal;
  Block scratch;
  for (OpOperand &operand : op->getOpOperands()) {
    auto type = cast<ShapedType>(operand.get().getType());
    if (form->lacking > 0 && operand.getOperandNumber() != 1)
      type = isa<MemRefType>(type)
                 ? ShapedType(MemRefType::get(form->shapeFor(operand.get()), type.getElementType()))
                 : type.clone(form->shapeFor(operand.get()));
    scratch.addArgument(type, op->getLoc());
  }
  OpBuilder builder(op->getContext());
  builder.setInsertionPointToStart(&scratch);
  return match(build(builder, generic, *form, scratch.getArguments()));
}

Operation *replaceByNamed(RewriterBase &rewriter, Operation *op) {
  const auto generic = cast<linalg::GenericOp>(op);
  const NamedForm form = *namedFormOf(generic);
  Emitter emitter(rewriter, op);
  Values operands = op->getOperands();
  const SmallVector<ReassociationIndices> groups = form.groupsFor(operands[0]);
  for (const int index : {0, 2})
    operands[index] = emitter.expand(operands[index], groups, form.shapeFor(operands[index]));
  Operation *named = build(rewriter, generic, form, operands);
  rewriter.replaceOp(
      op, llvm::map_to_vector(named->getResults(), [&](Value it) { return emitter.collapse(it, groups); }));
  rewriter.setInsertionPoint(named);
  return named;
}

} // namespace loupe::passes::pooling

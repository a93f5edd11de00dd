// The `fold-transposes` transform, for the transposes and broadcasts of tensors that no kernel has taken.
#include "passes/Registry.h"
#include "passes/emit/Aliasing.h"
#include "passes/emit/DeadOps.h"
#include "passes/emit/Provenance.h"
#include "passes/groups/Group.h"
#include "passes/nest/Map.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>

using namespace mlir;

namespace loupe::passes {
namespace {

Refusal refuseOperands(Operation *op) {
  for (const Value operand : op->getOperands()) {
    if (llvm::Error error = llvm::joinErrors(checkOperand(operand.getType(), op->getNumResults() == 1),
                                             checkElement(getElementTypeOrSelf(operand))))
      return StringRef(llvm::toString(std::move(error))).split('\n').first.str();
    if (ShapedType::isDynamicShape(shapeOf(operand)))
      return llvm::formatv("it needs static shapes, and has {0}", operand.getType());
  }
  return refuseGaps(op->getOperands());
}

Group groupOf(Operation *op) {
  LoopNest nest;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    const SmallVector<AffineMap> maps = structured.getIndexingMapsArray();
    nest = {.extents = structured.getStaticLoopRanges(),
            .output = {op->getOperand(1), *subscriptsOf(maps.back())},
            .epilogue = Expression(View(op->getOperand(0), *subscriptsOf(maps.front())))};
  } else {
    const Value result = op->getResult(0);
    const Subscripts subscripts = identitySubscripts(shapeOf(result).size());
    nest = {.extents = llvm::to_vector(shapeOf(result)),
            .output = {result, subscripts},
            .epilogue = Expression(View(op->getOperand(0), Elementwise::read(op)->moved()->at(subscripts)))};
  }
  Group group(op, nest, {.takesLibraryCalls = true});
  if (op->getNumResults() == 1) {
    group.foldProducer();
    group.foldUsers();
  }
  return group;
}

/// An input of a linalg op, as it would be read from what is transposed.
struct FoldedUse {
  OpOperand *use;
  View view;
};

AffineMap mapOf(const FoldedUse &folded) {
  auto user = cast<linalg::LinalgOp>(folded.use->getOwner());
  SmallVector<AffineExpr> indices;
  for (const Subscript &terms : folded.view.subscripts) {
    indices.push_back(getAffineConstantExpr(0, user.getContext()));
    for (const Term term : terms)
      indices.back() = indices.back() + getAffineDimExpr(term.loop, user.getContext()) * term.factor;
  }
  return AffineMap::get(user.getNumLoops(), 0, indices, user.getContext());
}

using UsesByOp = llvm::MapVector<Operation *, std::vector<FoldedUse>>;

bool addUses(Value value, Value transposed, UsesByOp &uses) {
  for (OpOperand &use : value.getUses()) {
    if (isReshape(use.getOwner())) {
      if (!addUses(use.getOwner()->getResult(0), transposed, uses))
        return false;
      continue;
    }
    auto user = dyn_cast<linalg::LinalgOp>(use.getOwner());
    const std::optional<Subscripts> subscripts =
        user && user.isDpsInput(&use) && user.hasPureTensorSemantics() && !user.hasDynamicShape() &&
                user.getOpOperandsMatchingBBargs().size() == user->getNumOperands()
            ? subscriptsOf(user.getMatchingIndexingMap(&use))
            : std::nullopt;
    if (!subscripts)
      return false;
    Group reader(user, {.extents = user.getStaticLoopRanges(), .inputs = {Input(value, *subscripts)}},
                 {.splitsLoops = false});
    reader.foldTransposesOfInputs();
    if (beforeReshapes(reader.nest.inputs.front().array) == transposed)
      return false;
    uses[user].push_back({&use, reader.nest.inputs.front()});
  }
  return true;
}

/// A linalg op takes the extents of its loops from its operands, so the new ones must give the same.
bool keepsExtents(linalg::LinalgOp user, ArrayRef<FoldedUse> uses) {
  SmallVector<AffineMap> maps = user.getIndexingMapsArray();
  SmallVector<SmallVector<int64_t>> shapes = llvm::map_to_vector(
      user->getOpOperands(), [&](OpOperand &operand) { return llvm::to_vector(user.getShape(&operand)); });
  for (const FoldedUse &folded : uses) {
    maps[folded.use->getOperandNumber()] = mapOf(folded);
    shapes[folded.use->getOperandNumber()] = folded.view.shape;
  }
  const SmallVector<int64_t> extents = user.getStaticLoopRanges();
  llvm::SmallBitVector known(extents.size());
  for (const auto &[map, shape] : llvm::zip_equal(maps, shapes))
    for (const auto &[index, size] : llvm::zip_equal(map.getResults(), shape))
      if (const auto loop = dyn_cast<AffineDimExpr>(index)) {
        if (size != extents[loop.getPosition()])
          return false;
        known.set(loop.getPosition());
      }
  return known.all();
}

/// Empty unless every use can read what is transposed instead.
UsesByOp foldableUsesOf(Operation *op) {
  UsesByOp uses;
  const bool folds = op->getNumResults() == 1 && addUses(op->getResult(0), op->getResult(0), uses) &&
                     llvm::all_of(uses, [](const auto &it) {
                       return keepsExtents(cast<linalg::LinalgOp>(it.first), it.second);
                     });
  return folds ? uses : UsesByOp();
}

bool foldsIntoUsers(Operation *op, const Settings &settings) {
  if (settings.text("into") != "auto")
    return settings.text("into") == "users";
  // Element-wise users are better served by loops, which follow the data to the next transpose.
  return !foldableUsesOf(op).empty() && !groupOf(op).hasUsers();
}

Refusal matchSite(Operation *op, const Settings &settings, Memo &memo) {
  if (Refusal refusal = refuseOperands(op))
    return refusal;
  if (isTosa(op) && !Elementwise::read(op))
    return "MLIR can't lower it to linalg";
  if (settings.text("into") == "users" && foldableUsesOf(op).empty())
    return "not all of its users are linalg ops whose maps can take it";
  return isTosa(op) ? std::nullopt : refuseAliasing(op, memo);
}

Outcome foldIntoUsers(RewriterBase &rewriter, Operation *op) {
  const UsesByOp uses = foldableUsesOf(op);
  Values bypassed;
  for (const auto &[owner, own] : uses) {
    auto user = cast<linalg::LinalgOp>(owner);
    Values inputs = user.getDpsInputs();
    SmallVector<AffineMap> maps = user.getIndexingMapsArray();
    for (const FoldedUse &folded : own) {
      bypassed.push_back(std::exchange(inputs[folded.use->getOperandNumber()], folded.view.array));
      maps[folded.use->getOperandNumber()] = mapOf(folded);
    }
    rewriter.setInsertionPoint(user);
    auto generic = linalg::GenericOp::create(rewriter, user.getLoc(), user->getResultTypes(), inputs,
                                             user.getDpsInits(), maps, user.getIteratorTypesArray());
    rewriter.cloneRegionBefore(user->getRegion(0), generic.getRegion(), generic.getRegion().end());
    rewriter.replaceOp(user, generic);
  }
  eraseIfDead(rewriter, bypassed);
  return {{uses.size() == 1 ? "It went into the maps of its user." : "It went into the maps of its users."}};
}

/// The array whose elements the nest would only copy in their order, if there is one.
Value copiedArray(LoopNest nest) {
  nest.simplify();
  const std::optional<View> &view = nest.epilogue.result().view;
  const auto strides = [](const View &it) {
    Subscript terms = it.linearized();
    std::ranges::sort(terms, {}, &Term::loop);
    return terms;
  };
  return view && isTensor(view->array) && view->bytes() == nest.output.bytes() &&
                 strides(*view) == strides(nest.output)
             ? view->array
             : nullptr;
}

Value reshaped(Emitter &emitter, Value tensor, ArrayRef<int64_t> shape) {
  const auto whole = [](size_t rank) {
    return SmallVector<ReassociationIndices>{llvm::to_vector<2>(llvm::seq<int64_t>(rank))};
  };
  if (shapeOf(tensor) == shape)
    return tensor;
  if (const auto groups = getReassociationIndicesForCollapse(shapeOf(tensor), shape))
    return emitter.collapse(tensor, *groups);
  if (const auto groups = getReassociationIndicesForCollapse(shape, shapeOf(tensor)))
    return emitter.expand(tensor, *groups, shape);
  return emitter.expand(emitter.collapse(tensor, whole(shapeOf(tensor).size())), whole(shape.size()), shape);
}

Outcome emitLoops(RewriterBase &rewriter, Operation *op, const Core &core) {
  Group group = groupOf(op);
  LoopNest &nest = group.nest;
  const bool computes = group.leader() != op;
  Emitter emitter = group.begin(rewriter, group.leader());
  if (const Value source = copiedArray(nest))
    return {{"No element has to move" + group.finish(emitter, reshaped(emitter, source, nest.output.shape))}};
  group.chooseDestination(emitter);
  hoistInvariants(emitter, nest, core);
  const std::string summary = needsTranspose(nest.extents, nest.output, nest.epilogue)
                                  ? "It became a vector transpose, in blocks of whole cache lines"
                              : computes ? "It went into the loops of the layers beside it"
                                         : "It became a copy of whole rows";
  return {
      {summary + group.finish(emitter, emitMap(emitter, nest.extents, nest.output, nest.epilogue, core))}};
}

} // namespace

Transform foldTransposesTransform() {
  return {.name = "fold-transposes",
          .title = "Fold transposes",
          .description =
              "Folds a transpose or a broadcast of a tensor into the layers beside it, or else makes "
              "it a blocked vector transpose.",
          .options = {{.name = "into",
                       .description =
                           "users changes the maps of the linalg ops that read it; loops joins it with "
                           "the element-wise layers and transposes around it",
                       .defaultValue = "auto",
                       .choices = {"auto", "users", "loops"}}},
          .isSite = isRearrangement,
          .match = matchSite,
          .apply = [](RewriterBase &rewriter, Operation *op, const Settings &settings,
                      Memo &) -> llvm::Expected<Outcome> {
            return foldsIntoUsers(op, settings) ? foldIntoUsers(rewriter, op)
                                                : emitLoops(rewriter, op, *settings.core);
          },
          .candidates =
              [](Operation *, const Settings &) {
                return std::vector<StepOptions>{{{"into", "users"}}, {{"into", "loops"}}};
              },
          .phase = Phase::RemainingTransposes};
}

} // namespace loupe::passes

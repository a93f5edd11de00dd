// %row, %column = affine.delinearize_index %i into (4, 8)   becomes   %row = %i >> 3, %column = %i & 7
#include "passes/Registry.h"
#include "passes/expand-index/IndexOp.h"
#include "passes/expand-index/Lanes.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace loupe::passes {
namespace {

/// Whether `second` gives back exactly what went into `first`.
bool undoes(const IndexOp &second, const IndexOp &first) {
  if (first.isDelinearize == second.isDelinearize || first.indices.size() != second.indices.size() ||
      first.innerSizes != second.innerSizes)
    return false;
  return first.isDelinearize ? first.indices == second.indices
                             : first.isDisjoint && first.linear == second.linear;
}

std::optional<IndexOp> undoneProducer(const IndexOp &index) {
  if (index.inputs().empty())
    return std::nullopt;
  std::optional<IndexOp> producer = IndexOp::of(index.inputs().front().getDefiningOp());
  return producer && undoes(index, *producer) ? producer : std::nullopt;
}

bool takesOnlyAffineValues(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto store = dyn_cast<affine::AffineWriteOpInterface>(user))
    return llvm::is_contained(store.getMapOperands(), use.get());
  if (auto loop = dyn_cast<affine::AffineForOp>(user))
    return use.getOperandNumber() < loop.getNumControlOperands();
  return isa<affine::AffineReadOpInterface, affine::AffineIfOp, affine::AffineParallelOp,
             affine::AffinePrefetchOp, affine::AffineDmaStartOp, affine::AffineDmaWaitOp>(user);
}

/// Which ops feed a user that takes only affine values. Found for a whole function at once, from those users
/// back.
class AffineNeeds {
public:
  /// The name of an op that would become invalid if the results of `op` came from arith ops; or empty.
  StringRef userOf(Operation *op) {
    if (Operation *scope = op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
        scopes.insert(scope).second)
      scope->walk([&](Operation *user) {
        for (OpOperand &use : user->getOpOperands())
          if (takesOnlyAffineValues(use))
            markSources(use.get(), user->getName().getStringRef());
      });
    return users.lookup(op);
  }

private:
  void markSources(Value needed, StringRef user) {
    for (SmallVector<Value> pending = {needed}; !pending.empty();) {
      const Value value = pending.pop_back_val();
      // At the top of a function, any value is a valid symbol. Below, only one made of affine values is,
      // which for a `dim` means the sizes of its memref.
      Operation *source = value.getDefiningOp();
      if (source && isa<IndexType, ShapedType>(value.getType()) && !affine::isTopLevelValue(value) &&
          users.try_emplace(source, user).second)
        llvm::append_range(pending, source->getOperands());
    }
  }

  DenseSet<Operation *> scopes;
  DenseMap<Operation *, StringRef> users;
};

bool hasVaryingSize(const IndexOp &index) {
  return llvm::any_of(index.innerSizes, [](OpFoldResult size) {
    const auto value = dyn_cast<Value>(size);
    return value && affine::isValidDim(value) && !affine::isValidSymbol(value);
  });
}

bool stridesOverflow(const IndexOp &index) {
  int64_t product = 1;
  return llvm::any_of(index.innerSizes, [&](OpFoldResult size) {
    return llvm::MulOverflow(product, getConstantIntValue(size).value_or(1), product) != 0;
  });
}

Refusal matchIndex(Operation *op, const Settings &settings, Memo &memo) {
  const IndexOp index = *IndexOp::of(op);
  if (undoneProducer(index))
    return std::nullopt;
  if (stridesOverflow(index))
    return "the product of its basis does not fit in 64 bits";

  if (const StringRef user = memo.get<AffineNeeds>().userOf(op); !user.empty()) {
    const std::string need = "an " + user.str() + " needs its result as an affine value";
    if (hasVaryingSize(index))
      return need + ", but no affine map can express a basis that varies with a loop";
    if (settings.text("to") == "arith")
      return need + "; use to=affine";
  }
  if (settings.text("to") != "affine")
    return std::nullopt;
  if (hasVaryingSize(index))
    return "no affine map can express a basis that varies with a loop; use to=arith";
  if (const auto type = dyn_cast<VectorType>(index.linear.getType()); type && !canMapLanes(type))
    return "its vectors have more than one scalable dimension; use to=arith";
  return std::nullopt;
}

std::string roundTripSummary(const IndexOp &first) {
  return first.isDelinearize
             ? "Linearizing undoes the delinearizing before it, so the round trip cancels."
             : "Delinearizing undoes the disjoint linearizing before it, so the round trip cancels.";
}

/// Sites come in program order, so the first op of a round trip has to look for the second.
bool cancelUndoingUsers(RewriterBase &rewriter, const IndexOp &index) {
  llvm::SetVector<Operation *> undoing;
  for (Operation *user : index.op->getResults().take_front().getUsers())
    if (const std::optional<IndexOp> second = IndexOp::of(user); second && undoes(*second, index))
      undoing.insert(user);
  for (Operation *user : undoing)
    rewriter.replaceOp(user, index.inputs());
  return !undoing.empty();
}

llvm::Expected<Outcome> expandIndexOp(RewriterBase &rewriter, Operation *op, const Settings &settings,
                                      Memo &memo) {
  const IndexOp index = *IndexOp::of(op);
  // Asked before anything changes.
  const bool toAffine = !memo.get<AffineNeeds>().userOf(op).empty() || settings.text("to") == "affine";
  if (const std::optional<IndexOp> producer = undoneProducer(index)) {
    rewriter.replaceOp(op, producer->inputs());
    if (producer->op->use_empty())
      rewriter.eraseOp(producer->op);
    return Outcome{{roundTripSummary(*producer)}};
  }
  const bool cancelled = cancelUndoingUsers(rewriter, index);
  if (op->use_empty()) {
    rewriter.eraseOp(op);
    return Outcome{{cancelled ? roundTripSummary(index) : "Nothing uses its results, so it is removed."}};
  }

  op->getContext()->loadDialect<arith::ArithDialect>();
  const SmallVector<Value> values =
      (toAffine ? expandToAffine : expandToArith)(rewriter, index.withoutUnitDimensions());
  const bool isVector = isa<VectorType>(index.linear.getType());
  const Value *next = values.begin();
  rewriter.replaceOp(op, llvm::map_to_vector(op->getResults(), [&](Value result) {
                       return result.use_empty() ? Value() : *next++;
                     }));
  std::string summary = index.isDelinearize ? "Delinearizing became floor division and remainder, "
                                            : "Linearizing became multiplication and addition, ";
  summary += toAffine ? (isVector ? "as affine.apply on each lane." : "as affine.apply.")
                      : (isVector ? "in arith on whole vectors." : "in arith.");
  return cancelled ? Outcome{{summary, roundTripSummary(index)}} : Outcome{{summary}};
}

} // namespace

Transform expandIndexTransform() {
  return {.name = "expand-index",
          .title = "Expand index arithmetic",
          .description =
              "Expands affine.delinearize_index and affine.linearize_index, on scalars and vectors.",
          .options = {{"to",
                       "The ops to expand to. auto takes arith unless a user needs an affine value.",
                       "auto",
                       {"auto", "arith", "affine"},
                       /*isVariant=*/true}},
          .isSite = [](Operation *op) { return IndexOp::of(op).has_value(); },
          .match = matchIndex,
          .apply = expandIndexOp};
}

} // namespace loupe::passes

// Pairs the ops of two functions. Each pass takes only what the surer passes before it left unpaired.
#include "analysis/compare/Compare.h"
#include "analysis/compare/Pairing.h"
#include "analysis/compare/Subsequence.h"

#include <llvm/ADT/DenseSet.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/Interfaces/LoopLikeInterface.h>

namespace loupe::analysis {
namespace {

using mlir::Operation;
using mlir::Value;
using MatchKey = std::optional<uint64_t>;

/// What two ops of one name must share to be paired by their operands, from the most to the least.
enum class Likeness { Identical, Permuted, SameOperands, SameFirstOperand };

/// Equal for types whose shapes are permutations of each other.
uint64_t hashIgnoringOrder(mlir::TypeRange types) {
  uint64_t hash = 0;
  for (mlir::Type type : types) {
    auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
    if (!shaped || !shaped.hasRank()) {
      hash = llvm::hash_combine(hash, type);
      continue;
    }
    hash = llvm::hash_combine(hash, type.getTypeID(), shaped.getElementType());
    for (int64_t size : shaped.getShape())
      hash += llvm::hash_value(size);
  }
  return hash;
}

/// Equal for attributes whose lists, such as offsets and sizes, are permutations of each other.
uint64_t hashIgnoringOrder(mlir::DictionaryAttr attributes) {
  uint64_t hash = 0;
  for (mlir::NamedAttribute attribute : attributes) {
    hash = llvm::hash_combine(hash, attribute.getName());
    if (auto list = mlir::dyn_cast<mlir::ArrayAttr>(attribute.getValue()))
      for (mlir::Attribute element : list)
        hash += hash_value(element);
    else if (auto numbers = mlir::dyn_cast<mlir::DenseI64ArrayAttr>(attribute.getValue()))
      for (int64_t number : numbers.asArrayRef())
        hash += llvm::hash_value(number);
    else
      hash += hash_value(attribute.getValue());
  }
  return hash;
}

uint64_t signatureOf(const WrittenOp &op) {
  return llvm::hash_combine(op.contentHash, mlir::TypeRange(op.op->getResultTypes()));
}

Value throughTransposes(Value value) {
  // Bounded, since in a graph region a transpose may use its own result.
  for (int depth = 0; depth < 16; ++depth)
    if (auto transpose = value.getDefiningOp<mlir::vector::TransposeOp>())
      value = transpose.getVector();
    else
      break;
  return value;
}

class OpMatcher {
public:
  explicit OpMatcher(Pairing &pairing) : before(pairing.before), after(pairing.after) {}

  void run() {
    pairUnique([](const WrittenOps &side, int index) -> MatchKey {
      if (!side[index].origin || side[index].constant)
        return std::nullopt;
      return llvm::hash_combine(side[index].origin, side[index].op->getName());
    });
    pairByOperands({Likeness::Identical}, /*byOrigin=*/true);
    pairByOperands({Likeness::Identical}, /*byOrigin=*/false);
    pairUnique(keyOfChosenName);
    spread({Likeness::Identical, Likeness::Permuted, Likeness::SameOperands});
    if (pairInOrder(keyOfNeighbourhood))
      spread({Likeness::Identical});
    pairInOrder([](const WrittenOps &side, int index) -> MatchKey { return signatureOf(side[index]); });
    pairInOrder([](const WrittenOps &side, int index) {
      return mlir::isa<mlir::LoopLikeOpInterface>(side[index].op) ? MatchKey(0) : std::nullopt;
    });
    spread({Likeness::Identical, Likeness::Permuted, Likeness::SameOperands, Likeness::SameFirstOperand});
    pairConstantsAndTransposes();
    classify();
  }

private:
  WrittenOps &before;
  WrittenOps &after;

  /// The unpaired ops of the before side that have a key, handed out in the order of the text.
  class Waiting {
  public:
    Waiting(const WrittenOps &side, llvm::function_ref<MatchKey(int)> keyOf)
        : side(side), next(side.size(), noOp) {
      for (int index = side.size() - 1; index >= 0; --index)
        if (const MatchKey key = side[index].partner == noOp ? keyOf(index) : std::nullopt)
          next[index] = std::exchange(first.try_emplace(*key, noOp).first->second, index);
    }

    int firstWith(MatchKey key) {
      const auto found = key ? first.find(*key) : first.end();
      if (found == first.end())
        return noOp;
      while (found->second != noOp && side[found->second].partner != noOp)
        found->second = next[found->second];
      return found->second;
    }

    bool empty() const { return first.empty(); }

  private:
    const WrittenOps &side;
    llvm::DenseMap<llvm::hash_code, int> first;
    std::vector<int> next;
  };

  /// The op on the before side that stands for this one; `noOp` stands for the function.
  std::optional<int> beforeIndexOf(const WrittenOps &side, int index) const {
    if (&side == &before || index == noOp)
      return index;
    return side[index].partner == noOp ? std::nullopt : std::optional(side[index].partner);
  }

  /// Does nothing unless both are unpaired. Scalar bodies and terminators pair only inside paired ops.
  bool tryPair(int old, int now) {
    if (old == noOp || now == noOp || before[old].partner != noOp || after[now].partner != noOp)
      return false;
    const auto boundToParent = [](const WrittenOp &op) {
      return op.op->hasTrait<mlir::OpTrait::IsTerminator>() || hasElementBody(op.op->getParentOp());
    };
    if (!before[old].transpose && (boundToParent(before[old]) || boundToParent(after[now])) &&
        regionKey(before, old) != regionKey(after, now))
      return false;
    before[old].partner = now;
    after[now].partner = old;
    return true;
  }

  MatchKey regionKey(const WrittenOps &side, int index) const {
    const std::optional<int> parent = beforeIndexOf(side, side[index].parent);
    if (!parent)
      return std::nullopt;
    return llvm::hash_combine(*parent, side[index].op->getParentRegion()->getRegionNumber());
  }

  /// Equal on both sides for a value that both have. Constants are known by their value alone.
  MatchKey valueKey(const WrittenOps &side, Value value) const {
    if (auto argument = mlir::dyn_cast<mlir::BlockArgument>(value)) {
      mlir::Block *block = argument.getOwner();
      const std::optional<int> owner = beforeIndexOf(side, side.indexOf(block->getParentOp()));
      if (!owner)
        return std::nullopt;
      return llvm::hash_combine(*owner, block->getParent()->getRegionNumber(), block->isEntryBlock(),
                                argument.getArgNumber());
    }
    const int definer = side.definerOf(value);
    if (definer != noOp && side[definer].constant)
      return signatureOf(side[definer]);
    const std::optional<int> known = beforeIndexOf(side, definer);
    if (!known)
      return std::nullopt;
    return llvm::hash_combine(*known, mlir::cast<mlir::OpResult>(value).getResultNumber());
  }

  MatchKey operandsKey(const WrittenOps &side, int index, Likeness likeness, bool byOrigin) const {
    const WrittenOp &written = side[index];
    Operation *op = written.op;
    if (byOrigin && !written.origin)
      return std::nullopt;
    MatchKey key = llvm::hash_combine(op->getName(), byOrigin ? written.origin : std::nullopt);
    const auto mix = [&](MatchKey part) {
      key = key && part ? MatchKey(llvm::hash_combine(*key, *part)) : std::nullopt;
    };
    bool hasRealOperand = false;
    for (Value operand : op->getOperands()) {
      const bool constant = isConstant(operand);
      if (likeness == Likeness::SameFirstOperand && (constant || hasRealOperand))
        continue;
      hasRealOperand |= !constant;
      mix(valueKey(side, likeness == Likeness::Identical ? operand : throughTransposes(operand)));
    }
    if (!key)
      return key;
    if (likeness == Likeness::Identical) {
      mix(signatureOf(written));
      mix(regionKey(side, index));
    } else if (written.constant || (!hasRealOperand && likeness != Likeness::Permuted)) {
      return std::nullopt;
    } else if (likeness == Likeness::Permuted) {
      mix(hashIgnoringOrder(op->getResultTypes()));
      mix(hashIgnoringOrder(op->getAttrDictionary()));
    }
    return key;
  }

  /// A name such as `%sum` tells which op this is. A printer's `%3` or `%cst_1` does not.
  static MatchKey keyOfChosenName(const WrittenOps &side, int index) {
    Operation *op = side[index].op;
    if (op->getNumResults() == 0 || side[index].constant)
      return std::nullopt;
    const std::string name = side.source().nameOf(op->getResult(0));
    const llvm::StringRef stem = llvm::StringRef(name).split('#').first.rtrim("0123456789");
    if (stem.size() < 2 || stem.ends_with("_"))
      return std::nullopt;
    return llvm::hash_combine(name, signatureOf(side[index]));
  }

  /// Tells apart the many ops of one signature by what defines their operands, and how far above.
  static MatchKey keyOfNeighbourhood(const WrittenOps &side, int index) {
    uint64_t key = signatureOf(side[index]);
    // The links of a chain all have one neighbourhood, and would pair off by one.
    if (index > 0 && signatureOf(side[index - 1]) == key)
      return std::nullopt;
    for (Value operand : side[index].op->getOperands())
      if (const int definer = side.definerOf(operand); definer != noOp)
        key =
            llvm::hash_combine(key, side[definer].contentHash, side[definer].constant ? 0 : index - definer);
    return key;
  }

  /// Pairs the ops whose key no other unpaired op has, on either side.
  void pairUnique(llvm::function_ref<MatchKey(const WrittenOps &, int)> keyOf) {
    std::vector<std::tuple<uint64_t, bool, int>> keyed;
    for (const WrittenOps *side : {&before, &after})
      for (int index = 0; index < side->size(); ++index)
        if (const MatchKey key = (*side)[index].partner == noOp ? keyOf(*side, index) : std::nullopt)
          keyed.emplace_back(*key, side == &after, index);
    std::ranges::sort(keyed);
    std::vector<int> candidates(after.size(), noOp);
    for (size_t begin = 0, end = 0; begin < keyed.size(); begin = end) {
      const auto [key, onAfter, index] = keyed[begin];
      while (end < keyed.size() && std::get<0>(keyed[end]) == key)
        ++end;
      if (end == begin + 2 && !onAfter && std::get<1>(keyed[begin + 1]))
        candidates[std::get<2>(keyed[begin + 1])] = index;
    }
    for (int now = 0; now < after.size(); ++now)
      tryPair(candidates[now], now);
  }

  /// Goes down the text, so that each new pair lets its users pair.
  void pairByOperands(llvm::ArrayRef<Likeness> likenesses, bool byOrigin) {
    if (llvm::all_of(after,
                     [&](const WrittenOp &op) { return op.partner != noOp || (byOrigin && !op.origin); }))
      return;
    std::vector<Waiting> waiting;
    for (Likeness likeness : likenesses)
      waiting.emplace_back(before, [&](int index) { return operandsKey(before, index, likeness, byOrigin); });
    for (int now = 0; now < after.size(); ++now)
      for (auto [likeness, candidates] : llvm::zip(likenesses, waiting))
        if (after[now].partner == noOp && !candidates.empty())
          tryPair(candidates.firstWith(operandsKey(after, now, likeness, byOrigin)), now);
  }

  /// Goes up the text: what defines an operand of a pair, what holds it and what ends it may pair too.
  void pairByUsers() {
    const auto trySameName = [&](int old, int now) {
      if (old != noOp && now != noOp && before[old].op->getName() == after[now].op->getName())
        tryPair(old, now);
    };
    const auto pairTerminators = [&](Operation *old, Operation *now) {
      for (auto [oldRegion, newRegion] : llvm::zip(old->getRegions(), now->getRegions()))
        if (!oldRegion.empty() && !newRegion.empty() && !oldRegion.back().empty() &&
            !newRegion.back().empty())
          trySameName(before.indexOf(&oldRegion.back().back()), after.indexOf(&newRegion.back().back()));
    };
    pairTerminators(before.text.function, after.text.function);
    for (const WrittenOp &now : after)
      if (now.partner != noOp)
        pairTerminators(before[now.partner].op, now.op);
    for (const WrittenOp &now : llvm::reverse(after)) {
      if (now.partner == noOp)
        continue;
      const WrittenOp &old = before[now.partner];
      if (!now.constant)
        trySameName(old.parent, now.parent);
      for (auto [oldOperand, newOperand] : llvm::zip(old.op->getOperands(), now.op->getOperands()))
        if (!isConstant(newOperand))
          trySameName(before.definerOf(throughTransposes(oldOperand)),
                      after.definerOf(throughTransposes(newOperand)));
    }
  }

  void spread(llvm::ArrayRef<Likeness> likenesses) {
    for (bool byOrigin : {true, false}) {
      if (!anyNameLeftOnBothSides())
        return;
      pairByOperands(likenesses, byOrigin);
      pairByUsers();
    }
  }

  /// After one rewrite in a large function there seldom is, and most passes can be skipped.
  bool anyNameLeftOnBothSides() const {
    llvm::DenseSet<mlir::OperationName> names;
    for (const WrittenOp &op : before)
      if (op.partner == noOp)
        names.insert(op.op->getName());
    return llvm::any_of(
        after, [&](const WrittenOp &op) { return op.partner == noOp && names.contains(op.op->getName()); });
  }

  /// Lines up the unpaired ops of both sides as a diff does with lines. Paired ops take part as landmarks.
  /// Returns whether it paired any.
  bool pairInOrder(llvm::function_ref<MatchKey(const WrittenOps &, int)> keyOf) {
    std::vector<int> indices[2];
    std::vector<uint64_t> keys[2];
    for (int onAfter : {0, 1}) {
      const WrittenOps &side = onAfter ? after : before;
      bool anyUnpaired = false;
      for (int index = 0; index < side.size(); ++index) {
        const bool paired = side[index].partner != noOp;
        const MatchKey key = paired ? llvm::hash_value(*beforeIndexOf(side, index)) : keyOf(side, index);
        if (!key || side[index].constant)
          continue;
        anyUnpaired |= !paired;
        indices[onAfter].push_back(index);
        keys[onAfter].push_back(*key);
      }
      if (!anyUnpaired)
        return false;
    }
    bool anyPaired = false;
    for (const auto &[x, y] : commonSubsequence(keys[0], keys[1]))
      anyPaired |= tryPair(indices[0][x], indices[1][y]);
    return anyPaired;
  }

  void pairInTurn(llvm::function_ref<MatchKey(const WrittenOp &)> keyOf) {
    Waiting waiting(before, [&](int index) { return keyOf(before[index]); });
    for (int now = 0; now < after.size() && !waiting.empty(); ++now)
      if (after[now].partner == noOp)
        tryPair(waiting.firstWith(keyOf(after[now])), now);
  }

  /// A transpose counts as removed only when no new one is left that it could have become.
  void pairConstantsAndTransposes() {
    pairInTurn(
        [](const WrittenOp &op) { return op.transpose && op.origin ? MatchKey(*op.origin) : MatchKey(); });
    pairInTurn(
        [](const WrittenOp &op) { return op.constant || op.transpose ? signatureOf(op) : MatchKey(); });
    pairInTurn([](const WrittenOp &op) { return op.transpose ? op.contentHash : MatchKey(); });
    pairInTurn([](const WrittenOp &op) { return op.transpose ? MatchKey(0) : MatchKey(); });
    if (!anyNameLeftOnBothSides())
      return;
    // What is left of the constants changed its value, if it has the same place in the same user.
    for (const WrittenOp &now : after)
      if (now.partner != noOp)
        for (auto [was, is] : llvm::zip(before[now.partner].op->getOperands(), now.op->getOperands()))
          if (isConstant(was) && isConstant(is) &&
              was.getDefiningOp()->getName() == is.getDefiningOp()->getName())
            tryPair(before.definerOf(was), after.definerOf(is));
  }

  /// The user of a rewritten op's result has not changed itself.
  bool sameOperand(Value old, Value now) const {
    if (old.getType() != now.getType())
      return false;
    if (valueKey(before, old) == valueKey(after, now))
      return true;
    if (isConstant(old) || isConstant(now))
      return false;
    const auto unpaired = [](const WrittenOps &side, Value value) {
      const int owner =
          side.indexOf(value.getDefiningOp() ? value.getDefiningOp() : value.getParentBlock()->getParentOp());
      return owner != noOp && side[owner].partner == noOp;
    };
    const int replaced = unpaired(before, old) + unpaired(after, now);
    return replaced == 2 || (replaced == 1 && before.source().nameOf(old) == after.source().nameOf(now));
  }

  /// The nearest region around the op that both sides have.
  MatchKey sharedRegionKey(const WrittenOps &side, int index) const {
    while (side[index].parent != noOp && side[side[index].parent].partner == noOp)
      index = side[index].parent;
    return regionKey(side, index);
  }

  bool isKept(int old, int now) const {
    Operation *was = before[old].op;
    Operation *is = after[now].op;
    return signatureOf(before[old]) == signatureOf(after[now]) &&
           (after[now].constant || sharedRegionKey(before, old) == sharedRegionKey(after, now)) &&
           llvm::all_of_zip(was->getOperands(), is->getOperands(),
                            [&](Value left, Value right) { return sameOperand(left, right); });
  }

  void classify() {
    for (int old = 0; old < before.size(); ++old)
      before[old].change = Change::Removed;
    for (int now = 0; now < after.size(); ++now) {
      const int old = after[now].partner;
      if (old == noOp)
        after[now].change = Change::Added;
      else
        before[old].change = after[now].change = isKept(old, now) ? Change::Kept : Change::Changed;
    }
  }
};

} // namespace

Matching matchOps(FunctionText before, FunctionText after) {
  auto pairing = std::make_shared<Pairing>(WrittenOps(before), WrittenOps(after));
  OpMatcher(*pairing).run();
  return Matching(std::move(pairing));
}

} // namespace loupe::analysis

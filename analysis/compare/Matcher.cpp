// Pairs the ops of two functions. Each pass takes only what the surer passes before it left unpaired.
#include "analysis/compare/Compare.h"
#include "analysis/compare/MatchKeys.h"
#include "analysis/compare/Subsequence.h"
#include "analysis/layers/DescribeLayer.h"

#include <llvm/ADT/DenseSet.h>
#include <mlir/Interfaces/LoopLikeInterface.h>

namespace loupe::analysis {
namespace {

using mlir::Operation;
using mlir::Value;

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
    unpairUnlikeRewrites();
    pairConstantsAndTransposes();
    unpairFusedLayers();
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

  /// This is seldom true after one rewrite in a large function, so most matching passes can be skipped.
  bool anyNameLeftOnBothSides() const {
    llvm::DenseSet<mlir::OperationName> names;
    for (const WrittenOp &op : before)
      if (op.partner == noOp)
        names.insert(op.op->getName());
    return llvm::any_of(
        after, [&](const WrittenOp &op) { return op.partner == noOp && names.contains(op.op->getName()); });
  }

  /// Lines up the unpaired ops of both sides as a diff does with lines. Paired ops take part as landmarks.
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

  /// Where each side rewrote one op in its own way, the few ops that happen to look alike are not the same.
  void unpairUnlikeRewrites() {
    struct Tally {
      int unpaired[2] = {};
      int pairs = 0;
    };
    const auto tallied = [](const WrittenOp &op) { return op.origin && !op.constant && !op.transpose; };
    llvm::DenseMap<int64_t, Tally> tallies;
    for (const WrittenOps *side : {&before, &after})
      for (const WrittenOp &op : *side)
        if (tallied(op) && op.partner == noOp)
          ++tallies[*op.origin].unpaired[side == &after];
    for (const WrittenOp &op : before)
      if (const auto found = tallied(op) && op.partner != noOp ? tallies.find(*op.origin) : tallies.end();
          found != tallies.end())
        ++found->second.pairs;
    for (int old = 0; old < before.size(); ++old) {
      const Tally tally = tallied(before[old]) ? tallies.lookup(*before[old].origin) : Tally();
      if (before[old].partner != noOp && tally.unpaired[0] > 0 && tally.unpaired[1] > 0 &&
          tally.unpaired[0] + tally.unpaired[1] > tally.pairs &&
          operandsKey(before, old, Likeness::Identical, /*byOrigin=*/false) !=
              operandsKey(after, before[old].partner, Likeness::Identical, /*byOrigin=*/false))
        after[std::exchange(before[old].partner, noOp)].partner = noOp;
    }
  }

  /// Such a layer is gone, however much another looks like it.
  void unpairFusedLayers() {
    for (int old = 0; old < before.size(); ++old) {
      if (!before[old].origin || before[old].op->getNumResults() != 1 ||
          !mlir::isa<mlir::TensorType>(before[old].op->getResult(0).getType()) ||
          !after.source().fusedInto(after.text.function, *before[old].origin) ||
          before.source().fusedInto(before.text.function, *before[old].origin))
        continue;
      before[old].foldedTranspose = transposesTensor(before[old].op);
      for (int inner = old; inner < before[old].end; ++inner)
        if (before[inner].partner != noOp)
          after[std::exchange(before[inner].partner, noOp)].partner = noOp;
    }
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
  static MatchKey sharedRegionKey(const WrittenOps &side, int index) {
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
  auto pairing =
      std::make_shared<Pairing>(WrittenOps(before, /*isBefore=*/true), WrittenOps(after, /*isBefore=*/false));
  OpMatcher(*pairing).run();
  return pairing;
}

} // namespace loupe::analysis

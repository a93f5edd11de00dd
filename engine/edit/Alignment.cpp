#include "engine/edit/Alignment.h"

#include "analysis/compare/Subsequence.h"

namespace loupe::engine {
namespace {

using namespace mlir;

class Aligner {
public:
  explicit Aligner(const Draft &draft) : draft(draft) {}

  Alignment run() {
    if (draft.setAside.empty())
      result.keptValues.reserve(draft.part.names.size());
    alignBlock(*draft.root().getBody(), *draft.part.root.get().getBody());
    return std::move(result);
  }

private:
  bool isWritten(Operation *original) const { return draft.part.find(original) != nullptr; }

  /// One name in the text can't stand for two values.
  static bool operandsSplit(Operation *op, Operation *original) {
    llvm::SmallDenseMap<Value, Value, 8> becomes;
    return llvm::any_of(llvm::zip(original->getOperands(), op->getOperands()), [&](auto pair) {
      const auto [was, is] = pair;
      return becomes.try_emplace(was, is).first->second != is;
    });
  }

  bool sameSource(Value value, Value original) const {
    if (auto result = dyn_cast<OpResult>(value))
      return isa<OpResult>(original) && draft.originalOf(result.getOwner()) == original.getDefiningOp() &&
             result.getResultNumber() == cast<OpResult>(original).getResultNumber();
    return isa<BlockArgument>(original) &&
           draft.originalOf(value.getParentBlock()->getParentOp()) ==
               original.getParentBlock()->getParentOp() &&
           cast<BlockArgument>(value).getArgNumber() == cast<BlockArgument>(original).getArgNumber();
  }

  /// What the text only implies can't be edited, and a branch can't be printed apart from its blocks.
  bool blockFits(Block &block, Block &original) const {
    if (block.getArgumentTypes() != original.getArgumentTypes())
      return false;
    size_t implied = 0;
    for (Operation &op : block) {
      Operation *was = draft.originalOf(&op);
      const bool impliedHere = was && was->getBlock() == &original && !isWritten(was);
      if (!impliedHere && op.getNumSuccessors() == 0)
        continue;
      if (!was || was->getBlock() != &original || !fits(&op, was))
        return false;
      if (impliedHere && !llvm::all_of_zip(op.getOperands(), was->getOperands(),
                                           [&](Value is, Value from) { return sameSource(is, from); }))
        return false;
      implied += impliedHere;
    }
    const size_t written = llvm::count_if(original, [&](Operation &op) { return isWritten(&op); });
    return implied == llvm::range_size(original) - written &&
           (written > 0 || implied == llvm::range_size(block));
  }

  /// Whether the original's own text, apart from the ops inside it, still spells `op`.
  bool fits(Operation *op, Operation *original) const {
    auto blockNumber = [](Block *block) {
      return std::distance(block->getParent()->begin(), block->getIterator());
    };
    return op->getName() == original->getName() &&
           op->getRawDictionaryAttrs() == original->getRawDictionaryAttrs() &&
           (op->getPropertiesStorageSize() == 0 ||
            op->getName().compareOpProperties(op->getPropertiesStorage(),
                                              original->getPropertiesStorage())) &&
           llvm::equal(op->getResultTypes(), original->getResultTypes()) &&
           llvm::equal(op->getOperandTypes(), original->getOperandTypes()) && !operandsSplit(op, original) &&
           llvm::equal(llvm::map_range(op->getSuccessors(), blockNumber),
                       llvm::map_range(original->getSuccessors(), blockNumber)) &&
           llvm::all_of_zip(
               op->getRegions(), original->getRegions(), [&](mlir::Region &region, mlir::Region &was) {
                 return llvm::all_of_zip(region, was, [&](Block &a, Block &b) { return blockFits(a, b); });
               });
  }

  void keepValues(ValueRange values, ValueRange originals) {
    for (auto [value, original] : llvm::zip(values, originals))
      result.keptValues[value] = original;
  }

  void keep(Operation *op, Operation *original) {
    result.kept.emplace_back(op, original);
    keepValues(op->getResults(), original->getResults());
    for (auto [region, originalRegion] : llvm::zip(op->getRegions(), original->getRegions()))
      for (auto [block, originalBlock] : llvm::zip(region, originalRegion))
        alignBlock(block, originalBlock);
  }

  void alignBlock(Block &block, Block &original) {
    keepValues(block.getArguments(), original.getArguments());
    std::vector<Operation *> candidates;
    std::vector<uint64_t> candidateKeys;
    auto keyOf = [](Operation &op) { return reinterpret_cast<uint64_t>(&op); };
    for (Operation &op : block)
      if (Operation *was = draft.originalOf(&op); was && was->getBlock() == &original && fits(&op, was)) {
        candidates.push_back(&op);
        candidateKeys.push_back(keyOf(*was));
      }

    Block::iterator at = block.begin();
    Block::iterator originalAt = original.begin();
    Operation *previous = nullptr;
    auto closeGap = [&](Block::iterator end, Block::iterator originalEnd) {
      Gap gap{.previous = previous};
      for (; at != end; ++at)
        gap.added.push_back(&*at);
      for (; originalAt != originalEnd; ++originalAt)
        if (isWritten(&*originalAt) && !draft.setAside.contains(&*originalAt))
          gap.removed.push_back(&*originalAt);
      if (originalEnd != original.end() && isWritten(&*originalEnd))
        gap.next = &*originalEnd;
      if (!gap.added.empty() || !gap.removed.empty())
        result.gaps.push_back(std::move(gap));
    };
    for (auto [index, position] :
         analysis::commonSubsequence(candidateKeys, llvm::map_to_vector(original, keyOf))) {
      Operation *op = candidates[index];
      Operation *was = draft.originalOf(op);
      closeGap(op->getIterator(), was->getIterator());
      keep(op, was);
      ++at;
      ++originalAt;
      previous = isWritten(was) ? was : previous;
    }
    closeGap(block.end(), original.end());
  }

  const Draft &draft;
  Alignment result;
};

} // namespace

Alignment align(const Draft &draft) { return Aligner(draft).run(); }

} // namespace loupe::engine

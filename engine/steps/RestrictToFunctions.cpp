#include "engine/steps/RestrictToFunctions.h"

#include "analysis/lowering/Extract.h"

namespace loupe::engine {
namespace {

using namespace mlir;

class ChangeReverter {
public:
  ChangeReverter(Draft &draft, ArrayRef<Operation *> selected)
      : draft(draft), free(llvm::from_range, selected) {
    for (Operation *function : selected)
      for (Operation *holder = function->getParentOp(); holder; holder = holder->getParentOp())
        holders.insert(holder);
    SmallVector<Operation *> others;
    for (Operation *holder : holders)
      for (Operation &op : holder->getRegion(0).getOps())
        if (!holders.contains(&op) && !free.contains(&op) && (op.getNumRegions() > 0 || !symbolOf(&op)))
          others.push_back(&op);
    const DenseSet<Operation *> shared(llvm::from_range, analysis::symbolsUsedBy(others));
    for (Operation *symbol : analysis::symbolsUsedBy(selected))
      if (!shared.contains(symbol) && !isa<FunctionOpInterface>(symbol) && !holders.contains(symbol))
        free.insert(symbol);
  }

  void run() {
    restoreInside(*draft.part.root, draft.root());
    const DenseSet<Operation *> needed(llvm::from_range, analysis::symbolsUsedBy(changed));
    for (Operation *op : made)
      if (!needed.contains(op))
        toErase.push_back(op);
    for (Operation *op : toErase)
      op->dropAllDefinedValueUses();
    for (Operation *op : toErase)
      op->erase();
  }

private:
  void restoreInside(Operation *original, Operation *holder) {
    holder->setAttrs(original->getAttrDictionary());
    Block &block = holder->getRegion(0).front();
    llvm::MapVector<const void *, Operation *> unclaimed;
    for (Operation &op : llvm::make_early_inc_range(block)) {
      // Without a name, only a module can be told again, as a pass works inside it.
      if (symbolOf(&op) || holders.contains(draft.originalOf(&op)))
        unclaimed[symbolOf(&op) ? symbolOf(&op).getAsOpaquePointer() : draft.originalOf(&op)] = &op;
      else
        takeOut(&op);
    }

    IRMapping values;
    for (Operation &op : original->getRegion(0).getOps()) {
      const auto found = unclaimed.find(symbolOf(&op) ? symbolOf(&op).getAsOpaquePointer() : &op);
      Operation *twin = found == unclaimed.end() ? nullptr : std::exchange(found->second, nullptr);
      if (twin && (free.contains(&op) || holders.contains(&op))) {
        twin->moveBefore(&block, block.end());
        holders.contains(&op) ? restoreInside(&op, twin) : changed.push_back(twin);
      } else if (!free.contains(&op)) {
        if (twin)
          takeOut(twin);
        block.push_back(draft.copyAgain(&op, values));
      }
    }
    llvm::copy_if(llvm::make_second_range(unclaimed), std::back_inserter(made),
                  [](Operation *op) { return op; });
  }

  /// It is erased last, so that no copy gets the address of an op that the draft remembers.
  void takeOut(Operation *op) {
    op->remove();
    toErase.push_back(op);
  }

  Draft &draft;
  /// Originals that may change, and those around the selected functions.
  DenseSet<Operation *> free;
  DenseSet<Operation *> holders;
  /// These three hold ops of the draft.
  SmallVector<Operation *> changed;
  SmallVector<Operation *> made;
  SmallVector<Operation *> toErase;
};

} // namespace

void restrictToFunctions(Draft &draft, ArrayRef<Operation *> selected) {
  ChangeReverter(draft, selected).run();
}

} // namespace loupe::engine

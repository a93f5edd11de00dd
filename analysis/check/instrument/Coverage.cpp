#include "analysis/check/instrument/Coverage.h"

#include "analysis/check/execute/Run.h"
#include "analysis/check/instrument/Guards.h"
#include "analysis/check/instrument/Hooks.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

/// Values from outside count by the op or the argument that they are.
llvm::hash_code hashOf(Block &block) {
  const auto identityOf = [](Operation *op) {
    return llvm::hash_combine(op->getName(), op->getAttrDictionary(), TypeRange(op->getResultTypes()));
  };
  DenseMap<Operation *, unsigned> places;
  llvm::hash_code hash = 0;
  for (Operation &op : block) {
    hash = llvm::hash_combine(hash, identityOf(&op));
    for (const Value operand : op.getOperands())
      if (const auto result = dyn_cast<OpResult>(operand))
        hash = llvm::hash_combine(hash, identityOf(result.getOwner()), result.getResultNumber(),
                                  places.lookup(result.getOwner()));
      else
        hash = llvm::hash_combine(hash, cast<BlockArgument>(operand).getArgNumber());
    places.try_emplace(&op, places.size() + 1);
  }
  return hash;
}

bool isConditional(Block &block) {
  if (block.empty() || (llvm::hasSingleElement(block) && block.front().getNumOperands() == 0))
    return false;
  Operation *owner = block.getParentOp();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(owner); loop && isa<scf::ForOp, affine::AffineForOp>(owner))
    return !loop.getStaticTripCount();
  return !block.isEntryBlock() || isa<scf::IfOp, scf::IndexSwitchOp, scf::WhileOp, affine::AffineIfOp>(owner);
}

} // namespace

SmallVector<Block *> changedBranches(ModuleOp original, ModuleOp changed) {
  DenseSet<llvm::hash_code> known;
  original.walk([&](Block *block) { known.insert(hashOf(*block)); });
  SmallVector<Block *> blocks;
  changed.walk<WalkOrder::PreOrder>([&](Block *block) {
    if (blocks.size() < mostWatchedBlocks && isConditional(*block) && !known.contains(hashOf(*block)))
      blocks.push_back(block);
  });
  return blocks;
}

std::vector<int> watch(ArrayRef<Block *> blocks) {
  std::vector<int> lines;
  for (Block *block : blocks) {
    const Location location = block->front().getLoc();
    auto builder = OpBuilder::atBlockBegin(block);
    callHook(builder, location, hooks::reach,
             {arith::ConstantIntOp::create(builder, location, std::ssize(lines), 64)});
    const auto place = location->findInstanceOf<FileLineColLoc>();
    lines.push_back(place ? static_cast<int>(place.getLine()) : 0);
  }
  return lines;
}

} // namespace loupe::analysis::check

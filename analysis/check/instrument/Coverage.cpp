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

std::vector<Caveat> watchChangedBlocks(ModuleOp original, ModuleOp changed) {
  DenseSet<llvm::hash_code> known;
  original.walk([&](Block *block) { known.insert(hashOf(*block)); });
  SetVector<Block *> blocks;
  changed.getBody()->walk<WalkOrder::PreOrder>([&](Block *block) {
    auto function = block->getParent()->getParentOfType<FunctionOpInterface>();
    if (!function || blocks.size() + 1 >= mostWatchedBlocks || known.contains(hashOf(*block)))
      return;
    if (function != &changed.getBody()->front())
      blocks.insert(&function.front());
    if (isConditional(*block))
      blocks.insert(block);
  });
  std::vector<Caveat> caveats;
  for (Block *block : blocks) {
    const Location location = block->front().getLoc();
    auto builder = OpBuilder::atBlockBegin(block);
    callHook(builder, location, hooks::reach,
             {arith::ConstantIntOp::create(builder, location, std::ssize(caveats), 64)});
    const auto place = location->findInstanceOf<FileLineColLoc>();
    if (auto callee = dyn_cast<FunctionOpInterface>(block->getParentOp()); callee && block->isEntryBlock())
      caveats.push_back({Caveat::Kind::UnreachedCall, 1, "@" + callee.getName().str()});
    else
      caveats.push_back({Caveat::Kind::UnreachedBlock, 1, std::to_string(place ? place.getLine() : 0)});
  }
  return caveats;
}

} // namespace loupe::analysis::check

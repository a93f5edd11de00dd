#include "analysis/check/instrument/ParallelLoops.h"

#include "analysis/check/execute/RaceDetector.h"
#include "analysis/check/instrument/Guards.h"
#include "analysis/check/instrument/Hooks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

namespace loupe::analysis::check {

std::vector<std::string> markParallelLoops(mlir::ModuleOp module) {
  std::vector<std::string> names;
  module.walk([&](mlir::Operation *op) {
    if (!isa<mlir::scf::ParallelOp, mlir::scf::ForallOp, mlir::affine::AffineParallelOp>(op))
      return;
    mlir::OpBuilder builder(op);
    callHook(builder, op->getLoc(), hooks::enterLoop,
             {mlir::arith::ConstantIntOp::create(builder, op->getLoc(), std::ssize(names), 64)});
    builder.setInsertionPointToStart(&op->getRegion(0).front());
    callHook(builder, op->getLoc(), hooks::enterTrip);
    builder.setInsertionPointAfter(op);
    callHook(builder, op->getLoc(), hooks::leaveLoop);
    const auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
    names.push_back("the parallel loop" + (place ? " on line " + std::to_string(place.getLine()) : ""));
  });
  return names;
}

void reportAccesses(llvm::Module &module) {
  const llvm::DataLayout &layout = module.getDataLayout();
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(instructions(function))) {
      auto *slot = dyn_cast<llvm::AllocaInst>(&instruction);
      llvm::Value *address = slot ? slot : getLoadStorePointerOperand(&instruction);
      if (!address || instruction.isAtomic() || instruction.isVolatile() ||
          address->getType()->getPointerAddressSpace())
        continue;
      llvm::IRBuilder<> builder(instruction.getNextNode());
      llvm::Type *word = builder.getInt64Ty();
      llvm::Value *bytes =
          slot ? builder.CreateMul(builder.CreateZExt(slot->getArraySize(), word),
                                   builder.getInt64(layout.getTypeAllocSize(slot->getAllocatedType())))
               : builder.getInt64(layout.getTypeStoreSize(getLoadStoreType(&instruction)));
      const Access access = slot                                ? Access::Allocate
                            : isa<llvm::StoreInst>(instruction) ? Access::Write
                                                                : Access::Read;
      builder.CreateCall(
          module.getOrInsertFunction(hooks::access, builder.getVoidTy(), address->getType(), word, word),
          {address, bytes, builder.getInt64(static_cast<int64_t>(access))});
    }
}

void unmarkParallelLoops(llvm::Module &module) {
  for (const llvm::StringRef name : {hooks::enterLoop, hooks::enterTrip, hooks::leaveLoop})
    if (llvm::Function *hook = module.getFunction(name))
      for (llvm::User *call : llvm::make_early_inc_range(hook->users()))
        cast<llvm::Instruction>(call)->eraseFromParent();
}

} // namespace loupe::analysis::check

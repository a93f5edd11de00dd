#include "analysis/lowering/OpenMp.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Arith/Utils/Utils.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/OpenMP/OpenMPDialect.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

omp::DeclareReductionOp reductionOf(omp::WsloopOp loop, size_t index) {
  return SymbolTable::lookupNearestSymbolFrom<omp::DeclareReductionOp>(
      loop, cast<SymbolRefAttr>((*loop.getReductionSyms())[index]));
}

bool isPlainLoop(Operation &op) {
  auto loop = dyn_cast<omp::WsloopOp>(op);
  auto nest = loop ? dyn_cast<omp::LoopNestOp>(loop.getRegion().front().front()) : nullptr;
  return nest && nest.getRegion().hasOneBlock() && !nest.getLoopInclusive() && !loop.getNowait() &&
         !loop.getOrdered() && loop.getPrivateVars().empty() && loop.getLinearVars().empty() &&
         !llvm::is_contained(loop.getReductionByref().value_or(ArrayRef<bool>()), true) &&
         llvm::all_of(llvm::seq(loop.getReductionVars().size()), [&](size_t index) {
           omp::DeclareReductionOp reduction = reductionOf(loop, index);
           return reduction.getInitializerRegion().hasOneBlock() &&
                  reduction.getReductionRegion().hasOneBlock();
         });
}

/// Moves all but the terminator to where the rewriter stands.
void inlineBody(IRRewriter &rewriter, Block &body, ValueRange arguments) {
  rewriter.eraseOp(body.getTerminator());
  rewriter.inlineBlockBefore(&body, rewriter.getBlock(), rewriter.getInsertionPoint(), arguments);
}

Value evaluate(OpBuilder &builder, Region &region, ValueRange arguments) {
  IRMapping copies;
  copies.map(region.getArguments(), arguments);
  for (Operation &op : region.front().without_terminator())
    builder.clone(op, copies);
  return copies.lookupOrDefault(region.front().getTerminator()->getOperand(0));
}

/// The trips share one copy of each reduction variable, as those of one thread do.
void lowerLoop(IRRewriter &rewriter, omp::WsloopOp loop) {
  auto nest = cast<omp::LoopNestOp>(loop.getWrappedLoop());
  const Location here = loop.getLoc();
  rewriter.setInsertionPoint(loop);
  SmallVector<Value> starts;
  for (auto [index, variable, copy] :
       llvm::enumerate(loop.getReductionVars(), loop.getRegion().getArguments())) {
    omp::DeclareReductionOp reduction = reductionOf(loop, index);
    starts.push_back(LLVM::LoadOp::create(rewriter, here, reduction.getType(), variable));
    LLVM::StoreOp::create(rewriter, here, evaluate(rewriter, reduction.getInitializerRegion(), starts.back()),
                          variable);
    // The search for races leaves volatile accesses alone.
    for (Operation *user : copy.getUsers())
      llvm::TypeSwitch<Operation *>(user).Case<LLVM::LoadOp, LLVM::StoreOp>(
          [](auto access) { access.setVolatile_(true); });
    copy.replaceAllUsesWith(variable);
  }
  const auto castAll = [&](ValueRange values, Type type) {
    return llvm::map_to_vector(
        values, [&](Value it) { return getValueOrCreateCastToIndexLike(rewriter, here, type, it); });
  };
  const Type index = rewriter.getIndexType();
  auto parallel =
      scf::ParallelOp::create(rewriter, here, castAll(nest.getLoopLowerBounds(), index),
                              castAll(nest.getLoopUpperBounds(), index), castAll(nest.getLoopSteps(), index));
  for (const auto &[number, variable, start] : llvm::enumerate(loop.getReductionVars(), starts)) {
    const Value part = LLVM::LoadOp::create(rewriter, here, start.getType(), variable);
    LLVM::StoreOp::create(rewriter, here,
                          evaluate(rewriter, reductionOf(loop, number).getReductionRegion(), {start, part}),
                          variable);
  }
  rewriter.setInsertionPoint(parallel.getBody()->getTerminator());
  inlineBody(rewriter, nest.getRegion().front(),
             castAll(parallel.getInductionVars(), nest.getIVs().front().getType()));
  // MLIR can't lower a scope that holds a loop.
  for (auto scope : llvm::to_vector(parallel.getOps<memref::AllocaScopeOp>()))
    if (rewriter.setInsertionPoint(scope); scope.getNumResults() == 0) {
      inlineBody(rewriter, scope.getBodyRegion().front(), {});
      scope.erase();
    }
  loop.erase();
}

void lowerRegion(IRRewriter &rewriter, omp::ParallelOp region) {
  if (!region.getRegion().hasOneBlock() || region.getRegion().getNumArguments() > 0 || region.getIfExpr())
    return;
  Block &body = region.getRegion().front();
  const bool sharesWork = llvm::all_of(body.without_terminator(), [](Operation &op) {
    return isPlainLoop(op) || isa<omp::BarrierOp>(op) || isMemoryEffectFree(&op);
  });
  if (sharesWork) {
    for (Operation &op : llvm::make_early_inc_range(body))
      if (auto loop = dyn_cast<omp::WsloopOp>(op))
        lowerLoop(rewriter, loop);
      else if (isa<omp::BarrierOp>(op))
        op.erase();
    rewriter.setInsertionPoint(region);
  } else if (body.walk([&](Operation *op) {
                   return WalkResult(
                       failure(op != body.getTerminator() && op->getDialect() == region->getDialect()));
                 })
                 .wasInterrupted()) {
    return;
  } else {
    // Every thread runs all of it, and two threads are enough for a race.
    rewriter.setInsertionPoint(region);
    const auto constant = [&](int value) {
      return arith::ConstantIndexOp::create(rewriter, region.getLoc(), value).getResult();
    };
    auto threads = scf::ParallelOp::create(rewriter, region.getLoc(), constant(0), constant(2), constant(1));
    rewriter.setInsertionPoint(threads.getBody()->getTerminator());
  }
  inlineBody(rewriter, body, {});
  region.erase();
}

} // namespace

void lowerOpenMp(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](omp::ParallelOp region) {
    module.getContext()->loadDialect<arith::ArithDialect, scf::SCFDialect>();
    lowerRegion(rewriter, region);
  });
  for (auto reduction : llvm::make_early_inc_range(module.getOps<omp::DeclareReductionOp>()))
    if (SymbolTable::symbolKnownUseEmpty(reduction, module))
      reduction.erase();
}

} // namespace loupe::analysis

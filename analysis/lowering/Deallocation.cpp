#include "analysis/lowering/Deallocation.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>

#include <map>

using namespace mlir;

namespace loupe::analysis {
namespace {

constexpr StringLiteral writtenMark = "loupe.written";
constexpr StringLiteral manualMark = bufferization::BufferizationDialect::kManualDeallocation;

bool isBuffer(Value value) { return isa<BaseMemRefType>(value.getType()); }
bool frees(Operation *op) { return isa<memref::DeallocOp, memref::ReallocOp, bufferization::DeallocOp>(op); }

bool storesValue(OpOperand &use) {
  return use.getOperandNumber() == 0 &&
         isa<memref::StoreOp, affine::AffineStoreOp, LLVM::StoreOp>(use.getOwner());
}

/// What becomes of a buffer, through all its aliases.
struct BufferUses {
  SetVector<Operation *> users;
  /// The operands by which it leaves the block that made it.
  SmallVector<OpOperand *> exits;
  bool isFreed = false;
  /// Its address is kept where it can't be followed.
  bool isCaptured = false;
  /// A function without a body gets it, and may keep or free it.
  bool reachesExternal = false;
};

/// What a caller must know of a function.
struct CallSummary {
  /// By argument. Only the flags are set.
  SmallVector<BufferUses> arguments;
  /// By result: whether it is a new buffer, and which argument it is a view of, if that is certain.
  std::vector<bool> ownsResult;
  SmallVector<std::optional<unsigned>> sourceArgument;
};

class DeallocationPlan {
public:
  explicit DeallocationPlan(ModuleOp module) : symbols(module) {
    for (auto function : module.getOps<FunctionOpInterface>())
      summarize(function);
  }

  BufferUses usesOf(Value buffer) {
    Region *body = &functionOf(buffer).getFunctionBody();
    BufferUses uses;
    SetVector<Value> aliases;
    const auto add = [&](Value value) {
      if (aliases.contains(value))
        return;
      // The analysis also leads into callees, for which the summaries stand.
      for (Value alias : flowIn(buffer).resolve(value))
        if (body->isAncestor(alias.getParentRegion()))
          aliases.insert(alias);
    };
    add(buffer);
    for (size_t next = 0; next < aliases.size(); ++next)
      for (OpOperand &use : aliases[next].getUses())
        for (const Value alias : visit(use, *buffer.getParentRegion(), uses))
          add(alias);
    return uses;
  }

  /// The operands of the function's returns that may be the same buffer as an earlier one.
  SmallVector<OpOperand *> repeatedResultsOf(FunctionOpInterface function) {
    SmallVector<OpOperand *> repeated;
    for (Block &block : function.getFunctionBody()) {
      SmallVector<Value> sources;
      for (OpOperand &result : block.back().getOpOperands()) {
        if (!block.back().hasTrait<OpTrait::ReturnLike>() || !isBuffer(result.get()))
          continue;
        Value source = soleSourceOf(result.get());
        source = source && source.getDefiningOp<memref::AllocOp>() ? source : nullptr;
        if (llvm::any_of(sources, [&](Value it) { return !it || !source || it == source; }))
          repeated.push_back(&result);
        sources.push_back(source);
      }
    }
    return repeated;
  }

  /// The buffers that no other block needs, with their users.
  SmallVector<std::pair<Value, SetVector<Operation *>>, 0> local;
  /// The buffers whose owner depends on the path that a call takes, and those that are never safe to free.
  SmallVector<Value> escaping, captured;
  std::map<StringRef, CallSummary> summaries;

private:
  static FunctionOpInterface functionOf(Value value) {
    return value.getParentRegion()->getParentOfType<FunctionOpInterface>();
  }

  const BufferViewFlowAnalysis &flowIn(Value value) {
    Operation *function = functionOf(value);
    return flows.try_emplace(function, function).first->second;
  }

  FunctionOpInterface calleeOf(Operation *op) const {
    auto call = dyn_cast_if_present<CallOpInterface>(op);
    const auto name = call ? dyn_cast<SymbolRefAttr>(call.getCallableForCallee()) : nullptr;
    auto callee = name ? symbols.lookup<FunctionOpInterface>(name.getLeafReference()) : nullptr;
    return callee && !callee.isExternal() ? callee : nullptr;
  }

  /// Null unless the op calls a function that has a body and is not among its own callers.
  const CallSummary *summaryOf(Operation *call) {
    FunctionOpInterface callee = calleeOf(call);
    return callee ? summarize(callee) : nullptr;
  }

  /// Notes one use, and returns the aliases that MLIR's analysis does not find.
  SmallVector<Value> visit(OpOperand &use, Region &home, BufferUses &uses) {
    Operation *user = use.getOwner();
    uses.users.insert(user);
    uses.isFreed |= frees(user);
    uses.isCaptured |= storesValue(use);
    if (user->hasTrait<OpTrait::IsTerminator>()) {
      uses.isCaptured |= !isBuffer(use.get());
      if (user->getParentRegion() == &home)
        uses.exits.push_back(&use);
      return {};
    }
    if (!isa<CallOpInterface>(user)) {
      // An address may go on as an integer or a pointer.
      const bool isAddress = !isBuffer(use.get()) ||
                             isa<memref::ExtractAlignedPointerAsIndexOp, UnrealizedConversionCastOp>(user);
      if (!isAddress || !isMemoryEffectFree(user) || isa<arith::CmpIOp>(user))
        return {};
      return user->getResults();
    }
    const CallSummary *callee = summaryOf(user);
    const unsigned index = use.getOperandNumber();
    uses.reachesExternal |= !calleeOf(user) || (callee && callee->arguments[index].reachesExternal);
    uses.isFreed |= callee && callee->arguments[index].isFreed;
    uses.isCaptured |=
        calleeOf(user) && (!isBuffer(use.get()) || (callee && callee->arguments[index].isCaptured));
    SmallVector<Value> aliases;
    for (const OpResult result : user->getResults())
      if (const unsigned number = result.getResultNumber();
          isBuffer(result) && (!callee || (!callee->ownsResult[number] &&
                                           callee->sourceArgument[number].value_or(index) == index)))
        aliases.push_back(result);
    return aliases;
  }

  /// The one buffer that the value is always a view of, or null.
  Value soleSourceOf(Value value) {
    Region *body = &functionOf(value).getFunctionBody();
    SetVector<Value> sources;
    for (Value alias : flowIn(value).resolveReverse(value)) {
      Operation *op = alias.getDefiningOp();
      if (!body->isAncestor(alias.getParentRegion()))
        continue;
      const CallSummary *callee = summaryOf(op);
      if (const std::optional<unsigned> argument =
              callee ? callee->sourceArgument[cast<OpResult>(alias).getResultNumber()] : std::nullopt)
        sources.insert(soleSourceOf(op->getOperand(*argument)));
      else if (isa_and_present<CallOpInterface>(op) || flowIn(value).mayBeTerminalBuffer(alias) ||
               (!op && alias.getParentBlock() == &body->front()))
        sources.insert(alias);
    }
    return sources.size() == 1 ? sources.front() : nullptr;
  }

  SmallVector<Value> buffersMadeIn(FunctionOpInterface function) {
    SmallVector<Value> buffers;
    function.walk([&](Operation *op) {
      if (isa<memref::AllocOp, memref::ReallocOp>(op) && !op->hasAttr(manualMark))
        buffers.push_back(op->getResult(0));
      const CallSummary *callee = summaryOf(op);
      for (const OpResult result : op->getResults())
        if (callee && callee->ownsResult[result.getResultNumber()])
          buffers.push_back(result);
        else if (!callee && calleeOf(op) && isBuffer(result))
          escaping.push_back(result);
    });
    return buffers;
  }

  const CallSummary *summarize(FunctionOpInterface function) {
    if (function.isExternal() || !started.insert(function).second) {
      const auto found = summaries.find(function.getName());
      return found == summaries.end() ? nullptr : &found->second;
    }
    CallSummary summary{.ownsResult = std::vector<bool>(function.getNumResults())};
    summary.sourceArgument.resize(function.getNumResults());
    SmallVector<Operation *> returns;
    for (Block &block : function.getFunctionBody())
      if (block.back().hasTrait<OpTrait::ReturnLike>())
        returns.push_back(&block.back());
    Operation *onlyReturn = returns.size() == 1 ? returns.front() : nullptr;

    for (const Value argument : function.getArguments())
      summary.arguments.push_back(isBuffer(argument) ? usesOf(argument) : BufferUses());
    for (OpOperand &result : onlyReturn ? onlyReturn->getOpOperands() : MutableArrayRef<OpOperand>())
      if (const auto source = dyn_cast_if_present<BlockArgument>(
              isBuffer(result.get()) ? soleSourceOf(result.get()) : nullptr);
          source && source.getOwner() == &function.front())
        summary.sourceArgument[result.getOperandNumber()] = source.getArgNumber();

    for (Value buffer : buffersMadeIn(function)) {
      BufferUses uses = usesOf(buffer);
      Block *home = buffer.getParentBlock();
      const bool isAlwaysMade = home == &function.front();
      const bool staysHome = llvm::all_of(uses.users, [&](Operation *user) {
        Operation *top = home->findAncestorOpInBlock(*user);
        return top && top != &home->back();
      });
      // A branch hands it on within the function, but a return hands it to the caller.
      llvm::erase_if(uses.exits, [](OpOperand *it) { return it->getOwner()->hasSuccessors(); });
      if (uses.isFreed)
        continue;
      if (uses.isCaptured)
        captured.push_back(buffer);
      else if (uses.exits.empty() && (staysHome || isAlwaysMade))
        local.emplace_back(buffer, std::move(uses.users));
      else if (isAlwaysMade && uses.exits.size() == 1 && uses.exits[0]->getOwner() == onlyReturn &&
               soleSourceOf(uses.exits[0]->get()) == buffer)
        summary.ownsResult[uses.exits[0]->getOperandNumber()] = true;
      else
        escaping.push_back(buffer);
    }
    return &(summaries[function.getName()] = std::move(summary));
  }

  SymbolTable symbols;
  std::map<Operation *, BufferViewFlowAnalysis> flows;
  DenseSet<Operation *> started;
};

/// Bufferization allocates where a `tensor.empty` stood, which may be many layers early.
void sinkToFirstUse(memref::AllocOp allocation) {
  Operation *first = &allocation->getBlock()->back();
  for (Operation *user : allocation->getUsers())
    if (Operation *top = allocation->getBlock()->findAncestorOpInBlock(*user);
        top && top->isBeforeInBlock(first))
      first = top;
  allocation->moveBefore(first);
}

/// A call clobbers every vector register. So a `malloc` or a `free` in the midst of vector code, where
/// bufferization puts the copy of a read-only input, moves to the edge of that code.
void moveOutOfVectorCode(Operation *op) {
  const bool movesUp = isa<memref::AllocOp>(op);
  const auto neighbourOf = [&](Operation *it) { return movesUp ? it->getPrevNode() : it->getNextNode(); };
  Operation *edge = nullptr;
  for (Operation *other = neighbourOf(op); other; other = neighbourOf(other)) {
    // Passing these would hold the buffer for longer than a few instructions, or beside another.
    if (other->getNumRegions() > 0 || other->hasTrait<OpTrait::IsTerminator>() ||
        isa<CallOpInterface>(other) ||
        (movesUp ? frees(other) : isa<memref::AllocOp, memref::ReallocOp>(other)) ||
        llvm::any_of(op->getOperands(), [&](Value it) { return it.getDefiningOp() == other; }))
      break;
    if (llvm::any_of(movesUp ? TypeRange(other->getResultTypes()) : TypeRange(other->getOperandTypes()),
                     llvm::IsaPred<VectorType>))
      edge = other;
  }
  if (edge)
    movesUp ? op->moveBefore(edge) : op->moveAfter(edge);
}

/// The op that each `dealloc` of a local buffer must stand before.
SmallVector<Operation *> placesToFree(Value buffer, const SetVector<Operation *> &users) {
  Block *home = buffer.getParentBlock();
  Operation *last = buffer.getDefiningOp();
  for (Operation *user : users) {
    Operation *top = home->findAncestorOpInBlock(*user);
    if (!top || top == &home->back()) {
      SmallVector<Operation *> returns;
      for (Block &block : *home->getParent())
        if (block.back().hasTrait<OpTrait::ReturnLike>())
          returns.push_back(&block.back());
      return returns;
    }
    last = last->isBeforeInBlock(top) ? top : last;
  }
  return {last->getNextNode()};
}

/// MLIR's pass takes every buffer that a call returns for its own, and aborts where the user frees one.
bool suitsOwnershipPass(ModuleOp module) {
  const auto findObstacle = [](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    return WalkResult(
        failure(frees(op) || (function && function.isExternal() &&
                              llvm::any_of(function.getResultTypes(), llvm::IsaPred<BaseMemRefType>))));
  };
  return !module.walk(findObstacle).wasInterrupted();
}

LogicalResult runOwnershipPass(ModuleOp module, StringRef entry) {
  // A private function may return a view of its argument, where a public one would return a copy.
  for (auto function : module.getOps<FunctionOpInterface>())
    if (function.getName() != entry)
      function.setPrivate();
  const ScopedDiagnosticHandler quiet(module.getContext(), [](Diagnostic &) {});
  // The simplification crashes if it folds an op itself, as its analysis still points to that op.
  PassManager passes(module.getContext());
  return failure(failed(parsePassPipeline(
                     "ownership-based-buffer-deallocation{private-function-dynamic-ownership},"
                     "canonicalize,buffer-deallocation-simplification,bufferization-lower-deallocations,"
                     "convert-bufferization-to-memref",
                     passes)) ||
                 failed(passes.run(module)));
}

void freeLocalBuffers(const DeallocationPlan &plan, bool withResultsOfCalls) {
  SmallVector<std::pair<Value, Operation *>> places;
  for (const auto &[buffer, users] : plan.local)
    if (withResultsOfCalls || !isa<CallOpInterface>(buffer.getDefiningOp()))
      for (Operation *place : placesToFree(buffer, users))
        places.emplace_back(buffer, place);
  SmallVector<Operation *> releases;
  for (auto [buffer, place] : places) {
    OpBuilder builder(place);
    Operation *last = place->getPrevNode() ? place->getPrevNode() : place;
    Operation *release = memref::DeallocOp::create(builder, last->getLoc(), buffer);
    for (Operation *op : {release, buffer.getDefiningOp()})
      op->setAttr(manualMark, builder.getUnitAttr());
    releases.push_back(release);
  }
  llvm::for_each(releases, moveOutOfVectorCode);
}

} // namespace

void markWrittenAllocations(ModuleOp module) {
  module.walk([](memref::AllocOp op) { op->setAttr(writtenMark, UnitAttr::get(op.getContext())); });
}

void adoptWrittenAllocations(ModuleOp module) {
  SmallVector<memref::AllocOp> written;
  module.walk([&](memref::AllocOp op) {
    if (op->removeAttr(writtenMark) && !op->hasAttr(manualMark))
      written.push_back(op);
  });
  if (written.empty())
    return;
  DeallocationPlan plan(module);
  SmallVector<Operation *> dropped;
  for (memref::AllocOp allocation : written) {
    const BufferUses uses = plan.usesOf(allocation);
    const auto own = llvm::filter_to_vector(uses.users, frees);
    const auto isDirect = [&](Operation *op) {
      return isa<memref::DeallocOp>(op) && op->getOperand(0) == allocation;
    };
    if (!uses.isCaptured && (own.empty() ? !uses.isFreed && !uses.reachesExternal
                                         : uses.exits.empty() && llvm::all_of(own, isDirect) &&
                                               llvm::all_of(uses.users, [&](Operation *user) {
                                                 return allocation->getBlock()->findAncestorOpInBlock(*user);
                                               })))
      dropped.append(own);
    else
      allocation->setAttr(manualMark, UnitAttr::get(module.getContext()));
  }
  for (Operation *release : dropped)
    release->erase();
}

Ownership insertDeallocations(ModuleOp module, StringRef entry) {
  // A walk would meet an op again once it has moved down.
  SmallVector<memref::AllocOp> allocations;
  module.walk([&](memref::AllocOp op) {
    if (!op->hasAttr(manualMark))
      allocations.push_back(op);
  });
  if (allocations.size() > 1)
    llvm::for_each(allocations, sinkToFirstUse);
  llvm::for_each(allocations, moveOutOfVectorCode);
  Ownership ownership;
  const auto noteUnfreed = [&](ArrayRef<Value> buffers) {
    for (const Value buffer : buffers) {
      const auto place = buffer.getLoc()->findInstanceOf<FileLineColLoc>();
      ownership.unfreedLines.insert(place ? static_cast<int>(place.getLine()) : 0);
    }
  };
  DeallocationPlan plan(module);
  noteUnfreed(plan.captured);
  if (!plan.escaping.empty() && suitsOwnershipPass(module)) {
    // The pass may fail halfway, so it works on a copy.
    OwningOpRef<ModuleOp> copy = module.clone();
    // It would let the caller free one buffer twice.
    if (auto function = copy->lookupSymbol<FunctionOpInterface>(entry))
      for (OpOperand *result : DeallocationPlan(*copy).repeatedResultsOf(function)) {
        OpBuilder builder(result->getOwner());
        builder.getContext()->loadDialect<bufferization::BufferizationDialect>();
        result->set(bufferization::CloneOp::create(builder, result->getOwner()->getLoc(), result->get()));
      }
    const DeallocationPlan again(*copy);
    freeLocalBuffers(again, /*withResultsOfCalls=*/false);
    for (const Value buffer : again.captured)
      buffer.getDefiningOp()->setAttr(manualMark, UnitAttr::get(module.getContext()));
    if (succeeded(runOwnershipPass(*copy, entry))) {
      module.getBodyRegion().takeBody(copy->getBodyRegion());
      if (auto function = module.lookupSymbol<FunctionOpInterface>(entry))
        for (const Type result : function.getResultTypes())
          ownership.callerFrees.push_back(isa<BaseMemRefType>(result));
      return ownership;
    }
  }
  noteUnfreed(plan.escaping);
  freeLocalBuffers(plan, /*withResultsOfCalls=*/true);
  ownership.callerFrees = plan.summaries[entry].ownsResult;
  return ownership;
}

} // namespace loupe::analysis

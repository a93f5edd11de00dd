#include "passes/emit/Aliasing.h"

#include "passes/emit/Views.h"

#include <mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h>
#include <mlir/Analysis/SliceWalk.h>
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

using namespace mlir;

namespace loupe::passes {
namespace {

/// Null unless the value is an argument of a function, which may be of an unknown dialect.
StringAttr functionNameOf(Value value) {
  const auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner()->isEntryBlock()
             ? argument.getOwner()->getParentOp()->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName())
             : nullptr;
}

bool isAllocation(Value value) {
  Operation *op = value.getDefiningOp();
  return op && !isa<memref::ReallocOp, bufferization::ToBufferOp>(op) &&
         hasEffect<MemoryEffects::Allocate>(op, value);
}

/// By a select, a branch or a region's control flow. MLIR 22's `getControlFlowPredecessors` reads past the
/// operands of an `scf.for`.
SmallVector<Value> valuesForwardedTo(Value value) {
  Operation *op = value.getDefiningOp();
  if (auto select = dyn_cast_if_present<SelectLikeOpInterface>(op))
    return {select.getTrueValue(), select.getFalseValue()};
  if (isa_and_present<memref::DistinctObjectsOp>(op))
    return {op->getOperand(cast<OpResult>(value).getResultNumber())};
  SmallVector<Value> forwarded;
  Block *block = value.getParentBlock();
  if (!op && !block->isEntryBlock()) {
    for (BlockOperand &edge : block->getUses())
      if (auto branch = dyn_cast<BranchOpInterface>(edge.getOwner()); !branch)
        llvm::append_range(forwarded, edge.getOwner()->getOperands());
      else if (const Value passed = branch.getSuccessorOperands(
                   edge.getOperandNumber())[cast<BlockArgument>(value).getArgNumber()])
        forwarded.push_back(passed);
  } else if (auto branching = dyn_cast<RegionBranchOpInterface>(op ? op : block->getParentOp())) {
    RegionBranchInverseSuccessorMapping operands;
    branching.getSuccessorInputOperandMapping(operands);
    for (OpOperand *operand : operands.lookup(value))
      forwarded.push_back(operand->get());
  }
  return forwarded;
}

/// The calls of one module. They go by the callee's name alone, which at worst finds too many.
class CallIndex {
public:
  explicit CallIndex(Operation *root) {
    root->walk([&](Operation *op) {
      if (auto call = dyn_cast<CallOpInterface>(op); call && isa<Value>(call.getCallableForCallee()))
        indirectCalls.push_back(op);
      if (auto function = dyn_cast<FunctionOpInterface>(op); function && !function.isExternal())
        definitions[function.getNameAttr()].push_back(op);
      op->getAttrDictionary().walk([&](SymbolRefAttr use) { users[use.getLeafReference()].push_back(op); });
    });
  }

  /// What each call passes to the function that `argument` belongs to.
  SmallVector<ValueRange> callsOf(BlockArgument argument) const {
    const size_t count = argument.getOwner()->getNumArguments();
    SmallVector<Operation *> calls = users.lookup(functionNameOf(argument));
    // A user without operands takes the function's address.
    if (llvm::any_of(calls, [](Operation *op) { return op->getNumOperands() == 0; }))
      llvm::append_range(calls, indirectCalls);
    SmallVector<ValueRange> passed;
    for (Operation *op : calls)
      if (op->getNumOperands() >= count)
        passed.push_back(op->getOperands().take_back(count));
    return passed;
  }

  /// Null unless just one function of that name has a body.
  Operation *calleeOf(CallOpInterface call) const {
    const auto name = dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee());
    const SmallVector<Operation *> found = definitions.lookup(name ? name.getLeafReference() : nullptr);
    return found.size() == 1 ? found.front() : nullptr;
  }

private:
  DenseMap<StringAttr, SmallVector<Operation *>> users, definitions;
  SmallVector<Operation *> indirectCalls;
};

using CallIndices = std::map<Operation *, CallIndex>;

/// The buffers that a memref may be a view of.
struct Roots {
  SetVector<Value> values;
  /// It was loaded from memory, so it may be any buffer.
  bool isUnknown = false;
  /// A view on the way may reach past the elements of its source.
  bool leavesBounds = false;
};

class OverlapQuery {
public:
  OverlapQuery(Operation *site, Memo &memo) : site(site), memo(memo) {}

  /// With `wholeBuffers`, two views of one buffer overlap wherever they lie in it.
  bool mayOverlap(Value first, Value second, bool wholeBuffers = false) {
    if (!asked[wholeBuffers].insert({first, second}).second ||
        (!wholeBuffers && areDisjointViews(first, second)))
      return false;
    const Roots left = rootsOf(first), right = rootsOf(second);
    return left.isUnknown || right.isUnknown || llvm::any_of(left.values, [&](Value one) {
             return llvm::any_of(right.values, [&](Value other) {
               return mayShareBuffer(one, other, wholeBuffers || left.leavesBounds || right.leavesBounds);
             });
           });
  }

  /// The answer rests on callers that lie outside `Memo::scope`.
  bool lacksCallers = false;

private:
  const CallIndex &calls() {
    Operation *root = site;
    while (root != memo.scope && root->getParentOp())
      root = root->getParentOp();
    return memo.get<CallIndices>().try_emplace(root, root).first->second;
  }

  Operation *calleeOf(Operation *op) {
    return isa_and_present<CallOpInterface>(op) ? calls().calleeOf(cast<CallOpInterface>(op)) : nullptr;
  }

  bool mayShareBuffer(Value first, Value second, bool wholeBuffers) {
    if (first == second)
      return true;
    if (isAllocation(first) || isAllocation(second) || LocalAliasAnalysis().alias(first, second).isNo())
      return false;
    if (!functionNameOf(first))
      std::swap(first, second);
    if (!functionNameOf(first))
      return nameOneBuffer(first, second);

    const auto argument = cast<BlockArgument>(first);
    if (argument.getOwner()->getParentOp() == memo.scope)
      return lacksCallers = true;
    const bool areSiblings = functionNameOf(second) && second.getParentBlock() == first.getParentBlock();
    return llvm::any_of(calls().callsOf(argument), [&](ValueRange passed) {
      return mayOverlap(passed[argument.getArgNumber()],
                        areSiblings ? passed[cast<BlockArgument>(second).getArgNumber()] : second,
                        wholeBuffers);
    });
  }

  /// Two reads of one global, or two like ops that we know nothing about.
  bool nameOneBuffer(Value first, Value second) {
    Operation *one = first.getDefiningOp(), *other = second.getDefiningOp();
    if (auto global = dyn_cast_if_present<memref::GetGlobalOp>(one);
        global && isa_and_present<memref::GetGlobalOp>(other))
      return global.getName() == cast<memref::GetGlobalOp>(other).getName();
    return one && other && !calleeOf(one) && one->getName() == other->getName() &&
           isa<BaseMemRefType, LLVM::LLVMPointerType>(first.getType()) &&
           one->getAttrDictionary() == other->getAttrDictionary() &&
           llvm::equal(one->getOperands(), other->getOperands());
  }

  Roots rootsOf(Value memref) {
    Roots roots;
    std::ignore =
        walkSlice(memref, [&](Value value) { return WalkContinuation::advanceTo(sourcesOf(value, roots)); });
    return roots;
  }

  /// What the value may be a view of. If it may be a buffer of its own, it is added to `roots`.
  SmallVector<Value> sourcesOf(Value value, Roots &roots) {
    Operation *op = value.getDefiningOp();
    if (auto view = dyn_cast_if_present<ViewLikeOpInterface>(op);
        view && isa<BaseMemRefType>(value.getType())) {
      roots.leavesBounds |= !staysInSource(op);
      return {view.getViewSource()};
    }
    if (SmallVector<Value> forwarded = valuesForwardedTo(value); !forwarded.empty())
      return forwarded;
    if (isa_and_present<memref::LoadOp, affine::AffineLoadOp, LLVM::LoadOp>(op)) {
      roots.isUnknown |= !value.getType().isIntOrIndexOrFloat();
      return {};
    }
    if (!value.getType().isIntOrIndexOrFloat())
      roots.values.insert(value);
    if (functionNameOf(value) || isAllocation(value) || isa_and_present<ShapedDimOpInterface>(op) ||
        (isa<TensorType>(value.getType()) && !isa_and_present<bufferization::ToTensorOp>(op)))
      return {};
    if (Operation *callee = calleeOf(op); callee && entered.insert(callee).second) {
      SmallVector<Value> sources = sourcesOfResult(cast<OpResult>(value), callee, roots);
      entered.erase(callee);
      return sources;
    }
    // Any other op may hand on whatever it is given, or whatever its regions yield.
    roots.leavesBounds = true;
    op = op ? op : value.getParentBlock()->getParentOp();
    SmallVector<Value> sources(op->getOperands());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (!block.empty())
          llvm::append_range(sources, block.back().getOperands());
    return sources;
  }

  SmallVector<Value> sourcesOfResult(OpResult result, Operation *callee, Roots &roots) {
    SmallVector<Value> sources;
    for (Block &block : callee->getRegion(0)) {
      if (block.back().getNumSuccessors() > 0 || block.back().getNumOperands() <= result.getResultNumber())
        continue;
      const Roots returned = rootsOf(block.back().getOperand(result.getResultNumber()));
      roots.isUnknown |= returned.isUnknown;
      roots.leavesBounds |= returned.leavesBounds;
      for (const Value root : returned.values)
        if (functionNameOf(root))
          sources.push_back(cast<CallOpInterface>(result.getOwner())
                                .getArgOperands()[cast<BlockArgument>(root).getArgNumber()]);
        else if (!isAllocation(root) && !calleeOf(root.getDefiningOp()))
          roots.values.insert(root);
    }
    return sources;
  }

  Operation *site;
  Memo &memo;
  /// Callers and callees may be recursive.
  std::array<DenseSet<std::pair<Value, Value>>, 2> asked;
  DenseSet<Operation *> entered;
};

} // namespace

Refusal refuseAliasing(Operation *op, Memo &memo) {
  auto structured = cast<linalg::LinalgOp>(op);
  const Value output = op->getOperands().back();
  if (!isa<MemRefType>(output.getType()))
    return std::nullopt;
  if (overlapsItself(cast<MemRefType>(output.getType())))
    return "the elements of its output overlap each other, so its result depends on the order of its loops";
  OverlapQuery query(op, memo);
  if (llvm::none_of(structured.getDpsInputOperands(), [&](OpOperand *input) {
        return isa<MemRefType>(input->get().getType()) && structured.payloadUsesValueFromOperand(input) &&
               query.mayOverlap(input->get(), output);
      }))
    return std::nullopt;
  return query.lacksCallers
             ? "a caller may pass it overlapping buffers, which a pass on one function can't see; run it on "
               "the module"
             : "its output may overlap an input, so its result depends on the order of its loops";
}

} // namespace loupe::passes

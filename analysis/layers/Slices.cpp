#include "analysis/layers/Slices.h"

#include "analysis/compare/Subsequence.h"
#include "analysis/lowering/Lowering.h"

#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Interfaces/CallInterfaces.h>
#include <mlir/Transforms/RegionUtils.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

using Ops = SmallVector<Operation *>;

bool isPlain(Type type) { return isa<BuiltinDialect>(type.getDialect()) && !holdsOpaqueType(type); }

bool canRun(Operation *op) {
  return op->isRegistered() && !isa<CallOpInterface, UnrealizedConversionCastOp>(op) &&
         llvm::is_contained({"affine", "affvec", "arith", "bufferization", "index", "linalg", "math",
                             "memref", "scf", "tensor", "tosa", "ub", "vector"},
                            op->getName().getDialectNamespace()) &&
         (op->getName().getDialectNamespace() == "tosa" ||
          (llvm::all_of(op->getOperandTypes(), isPlain) && llvm::all_of(op->getResultTypes(), isPlain)));
}

bool isFence(Operation *top) {
  return top->hasTrait<OpTrait::IsTerminator>() ||
         top->walk([](Operation *op) { return canRun(op) ? WalkResult::advance() : WalkResult::interrupt(); })
             .wasInterrupted();
}

/// Of an op without its operands and what its regions hold.
uint64_t shellOf(Operation *op) {
  llvm::hash_code hash = llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(), op->hashProperties(),
                                            TypeRange(op->getOperandTypes()), TypeRange(op->getResultTypes()),
                                            op->getNumRegions());
  for (Block *successor : op->getSuccessors())
    hash = llvm::hash_combine(hash, std::distance(successor->getParent()->begin(), successor->getIterator()));
  return hash;
}

SetVector<Value> inputsOf(Operation *op) {
  SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

/// Whether a loop or branch that MLIR understands leads to the op.
bool isUnderKnownControl(Operation *op) {
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp())
    if (!op->getBlock()->isEntryBlock() ||
        (op->getParentOp()->isRegistered() && !isa<FunctionOpInterface>(op->getParentOp())))
      return true;
  return false;
}

llvm::Error changed(Operation *op) {
  return llvm::createStringError("'" + op->getName().getStringRef() +
                                 "' can't be run, and is part of the change");
}

class Slicer {
public:
  llvm::Error compare(Operation *before, Operation *after) {
    for (auto [was, is] : llvm::zip(before->getRegions(), after->getRegions())) {
      if (!llvm::all_of_zip(was, is,
                            [](Block &a, Block &b) { return a.getArgumentTypes() == b.getArgumentTypes(); }))
        return changed(before);
      for (auto [a, b] : llvm::zip(was, is))
        share(a.getArguments(), b.getArguments());
      for (auto [a, b] : llvm::zip(was, is))
        if (llvm::Error error = compare(a, b))
          return error;
    }
    return llvm::Error::success();
  }

  std::vector<Slice> slices;

private:
  void share(ValueRange before, ValueRange after) {
    for (const auto &[was, is] : llvm::zip_equal(before, after))
      shared[was] = shared[is] = was;
  }

  /// Goes on to the next fence, and gives the ops on the way that touch memory.
  static Ops effectsUpTo(Block::iterator &at, Block &block) {
    Ops effects;
    for (; at != block.end() && !isFence(&*at); ++at)
      if (!isMemoryEffectFree(&*at))
        effects.push_back(&*at);
    return effects;
  }

  llvm::Error compare(Block &before, Block &after) {
    for (Block::iterator was = before.begin(), is = after.begin();; ++was, ++is) {
      std::array<Ops, 2> effects = {effectsUpTo(was, before), effectsUpTo(is, after)};
      const bool ends = was == before.end();
      if (ends != (is == after.end()) || (!ends && shellOf(&*was) != shellOf(&*is)))
        return changed(ends ? &*is : &*was);
      shareBuffers(effects);
      dropIfEqual(effects);
      std::array<SmallVector<Value>, 2> outputs;
      if (!ends)
        for (const auto &[a, b] : llvm::zip_equal(was->getOperands(), is->getOperands()))
          if (!isEqual(a, b) && covered.insert({a, b}).second) {
            outputs[0].push_back(a);
            outputs[1].push_back(b);
          }
      if (llvm::Error error = addSlice(effects, outputs, ends ? before.getParentOp() : &*was); error || ends)
        return error;
      share(was->getResults(), is->getResults());
      if (llvm::Error error = compare(&*was, &*is))
        return error;
    }
  }

  void dropIfEqual(std::array<Ops, 2> &effects) {
    if (llvm::all_of_zip(effects[0], effects[1],
                         [&](Operation *a, Operation *b) { return shareIfEqual(a, b); })) {
      effects = {};
      return;
    }
    // Equal ops that come first may make buffers, which the others then fill differently.
    for (Operation *op : llvm::concat<Operation *>(effects[0], effects[1]))
      for (const Value result : op->getResults())
        if (isa<BaseMemRefType>(result.getType()) && shared.erase(result))
          equalOps.clear();
  }

  /// A buffer that both sides make, and that lives on, is an argument. So what they leave in it is compared.
  void shareBuffers(std::array<Ops, 2> &effects) {
    const auto buffersOf = [](const Ops &ops) {
      const auto frees = [&](Operation *user) {
        return isa<memref::DeallocOp>(user) && llvm::is_contained(ops, user);
      };
      return llvm::filter_to_vector(ops, [&](Operation *op) {
        return isa<memref::AllocOp, memref::AllocaOp>(op) && llvm::none_of(op->getUsers(), frees);
      });
    };
    const Ops was = buffersOf(effects[0]), is = buffersOf(effects[1]);
    for (const auto &[a, b] :
         commonSubsequence(llvm::map_to_vector(was, shellOf), llvm::map_to_vector(is, shellOf)))
      if (shareIfEqual(was[a], is[b])) {
        llvm::erase(effects[0], was[a]);
        llvm::erase(effects[1], is[b]);
      }
  }

  bool isEqual(Operation *before, Operation *after) {
    DenseMap<Value, Value> inner;
    return OperationEquivalence::isEquivalentTo(
        before, after, [&](Value a, Value b) { return success(inner.lookup(a) == b || isEqual(a, b)); },
        [&](Value a, Value b) { inner[a] = b; }, OperationEquivalence::IgnoreLocations);
  }

  bool shareIfEqual(Operation *before, Operation *after) {
    const bool equal = isEqual(before, after);
    if (equal)
      share(before->getResults(), after->getResults());
    return equal;
  }

  /// Two values are equal if identical code computes them from the same inputs.
  bool isEqual(Value before, Value after) {
    if (shared.contains(before) || shared.contains(after))
      return shared.lookup(before) == shared.lookup(after);
    const auto was = dyn_cast<OpResult>(before), is = dyn_cast<OpResult>(after);
    if (!was || !is || was.getResultNumber() != is.getResultNumber() || !isMemoryEffectFree(was.getOwner()))
      return false;
    const std::pair ops(was.getOwner(), is.getOwner());
    if (equalOps.try_emplace(ops, false).second) {
      const bool equal = isEqual(ops.first, ops.second);
      equalOps[ops] = equal;
    }
    return equalOps[ops];
  }

  /// Adds to `ops` all that it takes to compute `value` from the arguments. False if that can't be had.
  bool collect(Value value, ArrayRef<Operation *> effects, SetVector<Operation *> &ops,
               SetVector<Value> &arguments) {
    Operation *source = value.getDefiningOp();
    if (llvm::is_contained(effects, source) || ops.contains(source))
      return true;
    if (shared.contains(value)) {
      arguments.insert(shared[value]);
      return true;
    }
    return source && isMemoryEffectFree(source) && !isFence(source) &&
           collect(source, effects, ops, arguments);
  }

  bool collect(Operation *op, ArrayRef<Operation *> effects, SetVector<Operation *> &ops,
               SetVector<Value> &arguments) {
    const bool found =
        llvm::all_of(inputsOf(op), [&](Value it) { return collect(it, effects, ops, arguments); });
    ops.insert(op);
    return found;
  }

  llvm::Error addSlice(const std::array<Ops, 2> &effects, const std::array<SmallVector<Value>, 2> &outputs,
                       Operation *fence) {
    if (effects[0].empty() && effects[1].empty() && outputs[0].empty())
      return llvm::Error::success();
    std::array<SetVector<Operation *>, 2> ops;
    SetVector<Value> arguments;
    for (const int side : {0, 1})
      if (!llvm::all_of(effects[side],
                        [&](Operation *it) { return collect(it, effects[side], ops[side], arguments); }) ||
          !llvm::all_of(outputs[side],
                        [&](Value it) { return collect(it, effects[side], ops[side], arguments); }))
        return llvm::createStringError("the change reaches across '" + fence->getName().getStringRef() +
                                       "', which can't be run");

    Slice &slice = slices.emplace_back(Slice{.subject = ops[0].empty() ? fence : ops[0].back()});
    slice.mayRelyOnContext = llvm::any_of(arguments, [&](Value it) {
      return it.getType().isIntOrIndex() &&
             (isUnderKnownControl(fence) || (it.getDefiningOp() && it.getDefiningOp()->isRegistered()));
    });
    for (const int side : {0, 1}) {
      OpBuilder builder(fence->getContext());
      func::FuncOp function =
          func::FuncOp::create(fence->getLoc(), "slice",
                               builder.getFunctionType(ValueRange(arguments.getArrayRef()).getTypes(),
                                                       ValueRange(outputs[side]).getTypes()));
      slice.sides[side] = function;
      builder.setInsertionPointToStart(function.addEntryBlock());
      IRMapping copies;
      for (const auto &[value, key] : shared)
        if (arguments.contains(key))
          copies.map(value, function.getArgument(llvm::find(arguments, key) - arguments.begin()));
      for (Operation *op : ops[side])
        builder.clone(*op, copies);
      func::ReturnOp::create(builder, fence->getLoc(),
                             llvm::map_to_vector(outputs[side], [&](Value it) { return copies.lookup(it); }));
    }
    return llvm::Error::success();
  }

  /// The values that are the same on both sides whatever the slices do, each with that of the before side.
  DenseMap<Value, Value> shared;
  DenseMap<std::pair<Operation *, Operation *>, bool> equalOps;
  DenseSet<std::pair<Value, Value>> covered;
};

} // namespace

llvm::Expected<std::vector<Slice>> slicesOf(FunctionOpInterface before, FunctionOpInterface after) {
  if (isa<func::FuncOp>(before.getOperation()) && llvm::all_of(before.getArgumentTypes(), isPlain) &&
      llvm::count_if(before.getFunctionBody().getOps(), [](Operation &op) { return isFence(&op); }) == 1)
    return llvm::createStringError("the function has no ops that can't be run");
  before->getContext()->loadDialect<func::FuncDialect>();
  Slicer slicer;
  if (llvm::Error error = slicer.compare(before, after))
    return error;
  return std::move(slicer.slices);
}

} // namespace loupe::analysis

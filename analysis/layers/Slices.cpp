#include "analysis/layers/Slices.h"

#include "analysis/compare/Subsequence.h"
#include "analysis/layers/Isolate.h"
#include "analysis/layers/LayerBoundaries.h"
#include "analysis/layers/Layers.h"
#include "analysis/lowering/Lowering.h"

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/Interfaces/CallInterfaces.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

using Ops = SmallVector<Operation *>;

bool isPlain(Type type) { return isa<BuiltinDialect>(type.getDialect()) && !holdsOpaqueType(type); }

bool canRun(Operation *op) {
  return op->isRegistered() && !isa<CallOpInterface, UnrealizedConversionCastOp>(op) &&
         llvm::is_contained({"affine", "affvec", "arith", "bufferization", "complex", "index", "linalg",
                             "math", "memref", "scf", "tensor", "tosa", "ub", "vector"},
                            op->getName().getDialectNamespace()) &&
         (op->getName().getDialectNamespace() == "tosa" ||
          (llvm::all_of(op->getOperandTypes(), isPlain) && llvm::all_of(op->getResultTypes(), isPlain)));
}

/// What its regions do is left out. MLIR says that a gather from a tensor reads memory, but a tensor never
/// changes. A tensor's buffer counts as an allocation, so that what is written to it is compared.
bool hasOwnEffect(Operation *op) {
  auto described = dyn_cast<MemoryEffectOpInterface>(op);
  if (!described)
    return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  SmallVector<MemoryEffects::EffectInstance> effects;
  described.getEffects(effects);
  return isa<bufferization::ToBufferOp>(op) || !llvm::all_of(effects, [](const auto &it) {
           return isa<MemoryEffects::Read>(it.getEffect()) && it.getValue() &&
                  isa<TensorType>(it.getValue().getType());
         });
}

/// The ops of both functions that pass the test, or that hold an op that does.
DenseSet<Operation *> opsHolding(Block &before, Block &after, function_ref<bool(Operation *)> test) {
  DenseSet<Operation *> found;
  for (Block *entry : {&before, &after})
    entry->getParent()->walk([&](Operation *op) {
      if (found.contains(op) || test(op))
        found.insert_range(std::array{op, op->getParentOp()});
    });
  return found;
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

/// A rewrite may rely on what such a value holds, so a slice computes it and does not take it as an argument.
bool isUniform(Value value) {
  Operation *source = value.getDefiningOp();
  return source && (isa<linalg::FillOp>(source) || (isSupport(source) && (source->getNumOperands() == 0 ||
                                                                          isUniform(source->getOperand(0)))));
}

/// Layers that differ only in such constants are equal, and seeded arguments try more than one value of them.
/// A rewrite may rely on a splat, and most integers are indices or shifts, of which not every value is valid.
bool mayBeSeeded(ElementsAttr weight) {
  return weight && !isa<SplatElementsAttr>(weight) &&
         (isa<FloatType>(weight.getElementType()) ||
          (weight.getElementType().isInteger(8) && weight.getShapedType().getRank() > 1));
}

class Slicer {
public:
  Slicer(Block &before, Block &after, const LayerNumbers &layers)
      : layers(layers), boundaries(layerBoundaries(before, after, layers)),
        touchingMemory(opsHolding(before, after, hasOwnEffect)),
        unrunnable(opsHolding(before, after, std::not_fn(canRun))) {
    constexpr int64_t fewElements = 16;
    DenseMap<Attribute, Value> weights;
    for (Operation &op : llvm::concat<Operation>(before, after))
      if (const ElementsAttr weight = weightOf(&op, fewElements); !layers.empty() && mayBeSeeded(weight))
        shared[op.getResult(0)] = weights.try_emplace(weight, op.getResult(0)).first->second;
  }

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

  /// Passes merge and move constants freely, so a constant is never a fence.
  bool isFence(Operation *op) const {
    return !op->hasTrait<OpTrait::ConstantLike>() &&
           (op->hasTrait<OpTrait::IsTerminator>() || unrunnable.contains(op));
  }

  std::vector<Slice> slices;

private:
  void share(ValueRange before, ValueRange after) {
    for (const auto &[was, is] : llvm::zip_equal(before, after))
      shared[was] = shared[is] = was;
  }

  /// Goes on to the next fence, and gives the ops on the way that touch memory.
  Ops effectsUpTo(Block::iterator &at, Block &block) const {
    Ops effects;
    for (; at != block.end() && !isFence(&*at); ++at)
      if (touchingMemory.contains(&*at))
        effects.push_back(&*at);
    return effects;
  }

  llvm::Error compare(Block &before, Block &after) {
    for (Block::iterator was = before.begin(), is = after.begin();; ++was, ++is) {
      const Block::iterator first = was;
      OpsOfSides effects = {effectsUpTo(was, before), effectsUpTo(is, after)};
      const bool ends = was == before.end();
      if (ends != (is == after.end()) || (!ends && shellOf(&*was) != shellOf(&*is)))
        return changed(ends ? &*is : &*was);
      for (Operation &op : llvm::make_range(first, was))
        llvm::for_each(op.getResults(), [&](Value it) { cutAt(it); });
      shareBuffers(effects);
      std::vector<OpsOfSides> groups = effectsByLayer(effects, layers);
      for (const OpsOfSides &group : llvm::drop_end(groups))
        if (llvm::Error error = addSlice(unlessEqual(group), {}, group[0].back()))
          return error;
      effects = unlessEqual(groups.back());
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

  void cutAt(Value before) {
    const Value after = boundaries.lookup(before);
    if (after && (isEqual(before, after)
                      ? !isUniform(before)
                      : !llvm::errorToBool(addSlice({}, {{{before}, {after}}}, before.getDefiningOp()))))
      share(before, after);
  }

  /// Gives no ops if those of both sides are equal.
  OpsOfSides unlessEqual(const OpsOfSides &effects) {
    if (llvm::all_of_zip(effects[0], effects[1],
                         [&](Operation *a, Operation *b) { return shareIfEqual(a, b); }))
      return {};
    // Equal ops that come first may make buffers, which the others then fill differently.
    for (Operation *op : llvm::concat<Operation *const>(effects[0], effects[1]))
      for (const Value result : op->getResults())
        if (isa<BaseMemRefType>(result.getType()) && shared.erase(result))
          equalOps.clear();
    return effects;
  }

  /// A buffer that both sides make, and that lives on, is an argument. So what they leave in it is compared.
  void shareBuffers(OpsOfSides &effects) {
    const auto buffersOf = [](const Ops &ops) {
      const auto frees = [&](Operation *user) {
        return isa<memref::DeallocOp>(user) && llvm::is_contained(ops, user);
      };
      return llvm::filter_to_vector(ops, [&](Operation *op) {
        return isa<memref::AllocOp, memref::AllocaOp, bufferization::ToBufferOp>(op) &&
               llvm::none_of(op->getUsers(), frees);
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
    if (!was || !is || was.getResultNumber() != is.getResultNumber() ||
        touchingMemory.contains(was.getOwner()))
      return false;
    const std::pair ops(was.getOwner(), is.getOwner());
    if (equalOps.try_emplace(ops, false).second) {
      const bool equal = isEqual(ops.first, ops.second);
      equalOps[ops] = equal;
    }
    return equalOps[ops];
  }

  /// What one side of a slice computes, and the shared values that it starts from.
  struct Closure {
    ArrayRef<Operation *> effects;
    /// Shared values that it has to compute all the same.
    DenseSet<Value> recomputed;
    SetVector<Operation *> ops;
    SetVector<Value> inputs;
  };

  /// Adds all that it takes to compute `value`. False if that can't be had.
  bool collect(Value value, Closure &closure) {
    Operation *source = value.getDefiningOp();
    if (llvm::is_contained(closure.effects, source) || closure.ops.contains(source))
      return true;
    if (shared.contains(value) && !closure.recomputed.contains(value)) {
      closure.inputs.insert(value);
      return true;
    }
    return canRecompute(value) && collect(source, closure);
  }

  bool collect(Operation *op, Closure &closure) {
    const bool found = llvm::all_of(inputsOf(op), [&](Value it) { return collect(it, closure); });
    closure.ops.insert(op);
    return found;
  }

  /// Computes one of the inputs, in front of the ops that use it.
  bool recompute(Value input, Closure &closure) {
    closure.inputs.remove(input);
    closure.recomputed.insert(input);
    const Ops later = closure.ops.takeVector();
    const bool found = collect(input, closure);
    closure.ops.insert_range(later);
    return found;
  }

  bool canRecompute(Value value) const {
    Operation *source = value.getDefiningOp();
    return source && !touchingMemory.contains(source) && !isFence(source);
  }

  /// The last input that only one side takes, and that it can compute. The other side has folded it in.
  Value lastOneSidedInput(const Closure &own, const Closure &other) const {
    const auto taken = llvm::map_to_vector(other.inputs, [&](Value it) { return shared.at(it); });
    Value last;
    for (Value input : own.inputs)
      if (canRecompute(input) && !llvm::is_contained(taken, shared.at(input)) &&
          (!last || (last.getParentBlock() == input.getParentBlock() &&
                     last.getDefiningOp()->isBeforeInBlock(input.getDefiningOp()))))
        last = input;
    return last;
  }

  /// Whether the value is computed from one of `sources`, or with `orConstants`, from constants alone.
  bool follows(Value value, ArrayRef<Value> sources, bool orConstants) const {
    SetVector<Value> seen;
    seen.insert(value);
    for (size_t index = 0; index < seen.size(); ++index) {
      if (index > 0 && llvm::is_contained(sources, seen[index]))
        return true;
      if (canRecompute(seen[index]))
        seen.insert_range(inputsOf(seen[index].getDefiningOp()));
      else
        orConstants = false;
    }
    return orConstants;
  }

  /// An input of both sides that can't be drawn freely, as the after side also has it in another form: it
  /// takes what the input is computed from, or holds a constant that may have been folded from it.
  Value tiedInput(const Closure &after, const Closure &before) const {
    const auto isTaken = [&](Value input) {
      return llvm::any_of(before.inputs, [&](Value it) { return shared.at(it) == shared.at(input); });
    };
    const auto isNewWeight = [&](Operation *op) {
      const ElementsAttr weight = weightOf(op, 1);
      return weight && !isa<SplatElementsAttr>(weight) &&
             llvm::none_of(before.ops, [&](Operation *it) { return weightOf(it, 1) == weight; });
    };
    const SmallVector<Value> own = llvm::filter_to_vector(after.inputs, std::not_fn(isTaken));
    const bool hasNewWeight = llvm::any_of(after.ops, isNewWeight);
    for (const Value input : own.empty() && !hasNewWeight ? ArrayRef<Value>() : after.inputs.getArrayRef())
      if (isTaken(input) && canRecompute(input) && follows(input, own, hasNewWeight))
        return input;
    return nullptr;
  }

  llvm::Error addSlice(const OpsOfSides &effects, const std::array<SmallVector<Value>, 2> &outputs,
                       Operation *fence) {
    if (effects[0].empty() && effects[1].empty() && outputs[0].empty())
      return llvm::Error::success();
    std::array<Closure, 2> sides = {{{effects[0]}, {effects[1]}}};
    bool found = llvm::all_of_zip(sides, outputs, [&](Closure &side, ArrayRef<Value> results) {
      const auto add = [&](auto it) { return collect(it, side); };
      return llvm::all_of(side.effects, add) && llvm::all_of(results, add);
    });
    while (found) {
      const Value was = lastOneSidedInput(sides[0], sides[1]),
                  tied = was ? nullptr : tiedInput(sides[1], sides[0]);
      const Value is = tied ? tied : lastOneSidedInput(sides[1], sides[0]);
      if (!was && !is) {
        slices.push_back(sliceOf(sides, outputs, fence));
        return llvm::Error::success();
      }
      found = was ? recompute(was, sides[0]) : recompute(is, sides[1]);
    }
    return llvm::createStringError("the change reaches across '" + fence->getName().getStringRef() +
                                   "', which can't be run");
  }

  Slice sliceOf(std::array<Closure, 2> &sides, const std::array<SmallVector<Value>, 2> &outputs,
                Operation *fence) const {
    const auto last = llvm::find_if_not(llvm::reverse(sides[0].ops), isSupport);
    Slice slice;
    slice.outputs = outputs;
    slice.subject = last == sides[0].ops.rend() ? fence : *last;
    DenseMap<Value, unsigned> numbers;
    for (auto [side, ops] : llvm::zip_equal(sides, slice.ops)) {
      ops = side.ops.takeVector();
      for (const Value input : side.inputs) {
        const auto [number, isNew] = numbers.try_emplace(shared.at(input), numbers.size());
        slice.argumentOf[input] = number->second;
        if (isNew)
          slice.argumentTypes.push_back(input.getType());
        slice.mayRelyOnContext |=
            input.getType().isIntOrIndex() &&
            (isUnderKnownControl(fence) || (input.getDefiningOp() && input.getDefiningOp()->isRegistered()));
      }
    }
    return slice;
  }

  const LayerNumbers &layers;
  const DenseMap<Value, Value> boundaries;
  const DenseSet<Operation *> touchingMemory;
  const DenseSet<Operation *> unrunnable;
  /// The values that are the same on both sides whatever the slices do, each with that of the before side.
  DenseMap<Value, Value> shared;
  DenseMap<std::pair<Operation *, Operation *>, bool> equalOps;
  DenseSet<std::pair<Value, Value>> covered;
};

} // namespace

uint64_t Slice::hash() const {
  return llvm::hash_combine(hashOf(ops[0], argumentOf, outputs[0]), hashOf(ops[1], argumentOf, outputs[1]));
}

func::FuncOp Slice::build(int side, IRMapping &copies) const {
  OpBuilder builder(subject->getContext());
  builder.getContext()->loadDialect<func::FuncDialect>();
  auto function =
      func::FuncOp::create(subject->getLoc(), "slice",
                           builder.getFunctionType(argumentTypes, ValueRange(outputs[side]).getTypes()));
  builder.setInsertionPointToStart(function.addEntryBlock());
  for (const auto &[value, number] : argumentOf)
    copies.map(value, function.getArgument(number));
  for (Operation *op : ops[side])
    builder.clone(*op, copies);
  func::ReturnOp::create(builder, subject->getLoc(),
                         llvm::map_to_vector(outputs[side], [&](Value it) { return copies.lookup(it); }));
  return function;
}

llvm::Expected<std::vector<Slice>> slicesOf(FunctionOpInterface before, FunctionOpInterface after,
                                            const LayerNumbers &layers) {
  if (before.isExternal() || after.isExternal())
    return llvm::createStringError("the function has no body");
  Slicer slicer(before.front(), after.front(), layers);
  if (layers.empty() && isa<func::FuncOp>(*before) && llvm::all_of(before.getArgumentTypes(), isPlain) &&
      llvm::count_if(before.getFunctionBody().getOps(), [&](Operation &op) { return slicer.isFence(&op); }) ==
          1)
    return llvm::createStringError("the function has no ops that can't be run");
  if (llvm::Error error = slicer.compare(before, after))
    return error;
  return std::move(slicer.slices);
}

} // namespace loupe::analysis

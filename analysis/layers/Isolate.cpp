#include "analysis/layers/Isolate.h"

#include "analysis/codegen/Compile.h"
#include "analysis/cost/trace/IntegerState.h"
#include "analysis/layers/Layers.h"

#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Transforms/RegionUtils.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// The estimate does not look into it, so layers that differ only in their weights are equal.
bool isWeight(Operation *op) { return weightOf(op, cost::largestVisibleConstant) != nullptr; }

class Isolator {
public:
  Isolator(ArrayRef<Operation *> ops, const DenseSet<Operation *> &dead)
      : ops(ops), members(llvm::from_range, ops), dead(dead), builder(ops.front()->getContext()) {}

  IsolatedLayer run() {
    result.function = func::FuncOp::create(ops.front()->getLoc(), "layer", builder.getFunctionType({}, {}));
    builder.setInsertionPointToStart(body = result.function->addEntryBlock());
    SmallVector<Value> results;
    for (Operation *op : ops) {
      copy(op);
      for (const Value value : op->getResults())
        if (isNeededLater(value))
          results.push_back(copies.lookup(value));
    }
    func::ReturnOp::create(builder, ops.back()->getLoc(), results);
    result.function->setType(
        builder.getFunctionType(body->getArgumentTypes(), ValueRange(results).getTypes()));
    result.function->setAllArgAttrs(argumentAttributes);
    for (const auto &[original, made] : copies.getOperationMap())
      result.originals[made] = original;
    return std::move(result);
  }

private:
  void copy(Operation *op) {
    for (const Value input : inputsOf(op)) {
      Operation *source = input.getDefiningOp();
      if (copies.contains(input))
        continue;
      if (source && isSupport(source) && !isWeight(source) && !isa<memref::AllocOp, memref::AllocaOp>(source))
        copy(source);
      else
        addArgument(input);
    }
    builder.clone(*op, copies);
  }

  void addArgument(Value value) {
    const auto shaped = dyn_cast<ShapedType>(value.getType());
    result.dependsOnContext |= shaped ? !shaped.hasStaticShape() : !isa<FloatType>(value.getType());
    if (value.getDefiningOp() && !isWeight(value.getDefiningOp()))
      result.freshArguments |= cost::argumentBit(body->getNumArguments());
    copies.map(value, body->addArgument(value.getType(), value.getLoc()));
    NamedAttrList attributes;
    // What the layer only reads needs no mark, and with one it would differ from layers that it equals.
    if (isa<TensorType>(value.getType()) && mayOverwrite(value) &&
        (isNeededLater(value) || (value.getDefiningOp() && isWeight(value.getDefiningOp()))))
      attributes.set(bufferization::BufferizationDialect::kWritableAttrName, builder.getBoolAttr(false));
    argumentAttributes.push_back(attributes.getDictionary(builder.getContext()));
  }

  static bool mayOverwrite(Value value) {
    return llvm::any_of(value.getUses(), [](OpOperand &use) {
      auto destinations = dyn_cast<DestinationStyleOpInterface>(use.getOwner());
      return destinations ? destinations.isDpsInit(&use)
                          : !isa<tensor::PadOp, tensor::ExtractOp, func::ReturnOp>(use.getOwner());
    });
  }

  bool isNeededLater(Value value) const {
    return llvm::any_of(value.getUsers(), [&](Operation *user) {
      Operation *top = ops.back()->getBlock()->findAncestorOpInBlock(*user);
      if (!top || members.contains(top) || dead.contains(top))
        return !top;
      if (isSupport(top) && top->getNumResults() == 1)
        return isa<ShapedType>(top->getResult(0).getType()) && isNeededLater(top->getResult(0));
      return ops.back()->isBeforeInBlock(top);
    });
  }

  ArrayRef<Operation *> ops;
  DenseSet<Operation *> members;
  const DenseSet<Operation *> &dead;
  OpBuilder builder;
  Block *body = nullptr;
  IRMapping copies;
  SmallVector<DictionaryAttr> argumentAttributes;
  IsolatedLayer result;
};

} // namespace

SetVector<Value> inputsOf(Operation *op) {
  SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

ElementsAttr weightOf(Operation *op, int64_t fewElements) {
  ElementsAttr elements;
  const bool isLarge = matchPattern(op, m_Constant(&elements)) && isa<TensorType>(elements.getType()) &&
                       (!isa<DenseElementsAttr>(elements) || elements.getNumElements() > fewElements);
  return isLarge ? elements : nullptr;
}

IsolatedLayer isolate(ArrayRef<Operation *> ops, const DenseSet<Operation *> &dead) {
  return Isolator(ops, dead).run();
}

DenseSet<Operation *> deadOpsOf(FunctionOpInterface function) {
  DenseSet<Operation *> dead;
  Block &body = function.front();
  for (Operation &op : llvm::reverse(body))
    if (wouldOpBeTriviallyDead(&op) && llvm::all_of(op.getUsers(), [&](Operation *user) {
          return dead.contains(body.findAncestorOpInBlock(*user));
        }))
      dead.insert(&op);
  return dead;
}

} // namespace loupe::analysis

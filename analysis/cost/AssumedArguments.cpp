#include "analysis/cost/AssumedArguments.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/StringExtras.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace loupe::analysis::cost {
namespace {

constexpr int64_t assumedWindow = 3;

ArrayRef<int64_t> rankedShape(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type && type.hasRank() && !isa<VectorType>(type) ? type.getShape() : ArrayRef<int64_t>();
}

/// Finds sizes under the equalities that the ops of a function demand.
class SizeSolver {
public:
  /// A dimension of a value, a loop of a linalg op, or an index value itself (-1).
  using Size = std::pair<const void *, int64_t>;
  static Size sizeOf(Value value, int64_t dimension = -1) { return {value.getAsOpaquePointer(), dimension}; }

  SizeSolver(FunctionOpInterface function, int64_t openSize) : openSize(openSize) {
    function.walk([&](Operation *op) { relate(op); });
    function.walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        for (auto [dimension, extent] : llvm::enumerate(rankedShape(operand)))
          if (ShapedType::isStatic(extent))
            suggest(sizeOf(operand, dimension), extent);
    });
  }

  std::optional<int64_t> valueOf(Size size) {
    auto found = values.find(classes.getOrInsertLeaderValue(size));
    return found == values.end() ? std::nullopt : std::optional(found->second);
  }

  /// Has no effect on a size that has a value.
  void suggest(Size size, int64_t value) { values.try_emplace(classes.getOrInsertLeaderValue(size), value); }

  void solveWindows() {
    for (const Window &window : windows)
      solve(window);
  }

private:
  /// A dimension that is indexed by an expression of several loops, as a convolution's input is.
  struct Window {
    linalg::LinalgOp op;
    AffineExpr index;
    Size extent;
  };

  void equate(Value first, Value second) {
    size_t rank = std::min(rankedShape(first).size(), rankedShape(second).size());
    for (size_t dimension = 0; dimension < rank; ++dimension)
      classes.unionSets(sizeOf(first, dimension), sizeOf(second, dimension));
  }

  void relateLoops(linalg::LinalgOp op) {
    for (OpOperand &operand : op->getOpOperands())
      for (auto [dimension, index] : llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
        Size extent = sizeOf(operand.get(), dimension);
        if (auto loop = dyn_cast<AffineDimExpr>(index))
          classes.unionSets(extent, {op.getOperation(), loop.getPosition()});
        else if (!isa<AffineConstantExpr>(index))
          windows.push_back({op, index, extent});
      }
  }

  void relate(Operation *op) {
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      relateLoops(structured);
    if (auto destinations = dyn_cast<DestinationStyleOpInterface>(op)) {
      for (auto [result, init] : llvm::zip(op->getResults(), destinations.getDpsInits()))
        equate(result, init);
    } else if (op->hasTrait<OpTrait::Elementwise>() || isa<tensor::CastOp, memref::CastOp>(op)) {
      for (Value operand : op->getOperands())
        for (Value result : op->getResults())
          equate(operand, result);
    } else if (auto copy = dyn_cast<memref::CopyOp>(op)) {
      equate(copy.getSource(), copy.getTarget());
    } else if (isa<tensor::DimOp, memref::DimOp>(op)) {
      if (std::optional<int64_t> dimension = getConstantIntValue(op->getOperand(1)))
        classes.unionSets(sizeOf(op->getResult(0)), sizeOf(op->getOperand(0), *dimension));
    } else if (isa<tensor::EmptyOp, memref::AllocOp, memref::AllocaOp>(op)) {
      unsigned operand = 0;
      for (auto [dimension, extent] : llvm::enumerate(rankedShape(op->getResult(0))))
        if (ShapedType::isDynamic(extent))
          classes.unionSets(sizeOf(op->getResult(0), dimension), sizeOf(op->getOperand(operand++)));
    }
  }

  /// How far the window reads when its one open loop, if any, runs `trips` times.
  int64_t reach(Window window, int64_t trips) {
    SmallVector<int64_t> last;
    for (unsigned loop = 0; loop < window.op.getNumLoops(); ++loop)
      last.push_back(valueOf({window.op.getOperation(), loop}).value_or(trips) - 1);
    return AffineMap::get(last.size(), 0, window.index).compose(last).front() + 1;
  }

  void solve(Window window) {
    SmallVector<Size> open;
    for (auto [loop, kind] : llvm::enumerate(window.op.getIteratorTypesArray())) {
      Size trips = {window.op.getOperation(), loop};
      if (!window.index.isFunctionOfDim(loop) || valueOf(trips))
        continue;
      if (kind == utils::IteratorType::reduction)
        suggest(trips, assumedWindow);
      else
        open.push_back(trips);
    }
    int64_t trips = openSize;
    if (std::optional<int64_t> extent = valueOf(window.extent)) {
      auto candidates = llvm::seq<int64_t>(1, *extent + 1);
      trips = llvm::partition_point(candidates, [&](int64_t n) { return reach(window, n) <= *extent; }) -
              candidates.begin();
    }
    for (Size loop : open)
      suggest(loop, trips);
    suggest(window.extent, reach(window, trips));
  }

  int64_t openSize;
  llvm::EquivalenceClasses<Size> classes;
  DenseMap<Size, int64_t> values;
  SmallVector<Window> windows;
};

/// Whether `use` is the side of a comparison that must be the smaller for it to hold.
bool isLesserSide(OpOperand &use) {
  using enum arith::CmpIPredicate;
  auto compare = dyn_cast<arith::CmpIOp>(use.getOwner());
  if (!compare)
    return false;
  if (use.getOperandNumber() == 1)
    return llvm::is_contained({sgt, sge, ugt, uge}, compare.getPredicate());
  return llvm::is_contained({slt, sle, ult, ule}, compare.getPredicate()) ||
         (compare.getPredicate() == ne && !matchPattern(compare.getRhs(), m_Zero()));
}

/// 0 for the start of a loop and 1 for its step or for the limit that it counts down to, so that the loop
/// runs.
int64_t valueForRole(Value argument, int64_t size) {
  for (OpOperand &use : argument.getUses()) {
    Operation *user = use.getOwner();
    if (auto loop = dyn_cast<LoopLikeOpInterface>(user)) {
      auto isAmong = [&](const std::optional<SmallVector<OpFoldResult>> &bounds) {
        return bounds && llvm::is_contained(*bounds, OpFoldResult(argument));
      };
      if (isAmong(loop.getLoopLowerBounds()))
        return 0;
      if (isAmong(loop.getLoopSteps()))
        return 1;
    }
    if (auto loop = dyn_cast<scf::WhileOp>(user);
        loop && llvm::any_of(loop.getBeforeArguments()[use.getOperandNumber()].getUses(), isLesserSide))
      return 0;
    if (isa<arith::AddIOp, arith::SubIOp>(user) || isLesserSide(use)) {
      auto counter = dyn_cast<BlockArgument>(user->getOperand(1 - use.getOperandNumber()));
      if (counter && isa<scf::WhileOp>(counter.getOwner()->getParentOp()))
        return 1;
    }
  }
  return size;
}

} // namespace

int64_t sizeToEnterLoops(FunctionOpInterface function) {
  constexpr int64_t widestStep = 1 << 16;
  int64_t widest = 0;
  function.walk([&](LoopLikeOpInterface loop) {
    const std::optional<SmallVector<OpFoldResult>> ends = loop.getLoopUpperBounds();
    if (ends && getConstantIntValues(*ends))
      return;
    for (const OpFoldResult step : loop.getLoopSteps().value_or(SmallVector<OpFoldResult>()))
      widest = std::max(widest, getConstantIntValue(step).value_or(0));
    // A loop may count whole vectors, in steps of one.
    loop->walk([&](Operation *op) {
      for (const Type type : op->getResultTypes())
        if (auto vector = dyn_cast<VectorType>(type); vector && vector.getRank() > 0)
          widest = std::max(widest, vector.getShape().back());
    });
  });
  return widest <= assumedCount ? assumedCount
                                : 2 * static_cast<int64_t>(llvm::PowerOf2Ceil(std::min(widest, widestStep)));
}

std::vector<AssumedArgument> assumeArguments(FunctionOpInterface function, const PinnedArguments &pins,
                                             int64_t size) {
  std::vector<AssumedArgument> assumed(function.getNumArguments());
  SizeSolver solver(function, size);
  for (const auto &[index, given] : pins) {
    if (index >= assumed.size())
      continue;
    Value argument = function.getArgument(index);
    AssumedArgument &pin = assumed[index];
    if (argument.getType().isIntOrIndex())
      pin.value = given.integerOfWidth(
          argument.getType().isIndex() ? 64 : argument.getType().getIntOrFloatBitWidth());
    else if (given.shape && succeeded(verifyCompatibleShape(*given.shape, rankedShape(argument))))
      pin.shape.assign(given.shape->begin(), given.shape->end());
    pin.pinned = pin.value || !pin.shape.empty();
    if (pin.value)
      solver.suggest(SizeSolver::sizeOf(argument), *pin.value);
    for (auto [dimension, extent] : llvm::enumerate(pin.shape))
      solver.suggest(SizeSolver::sizeOf(argument, dimension), extent);
  }
  solver.solveWindows();

  for (auto [index, argument] : llvm::enumerate(function.getArguments())) {
    AssumedArgument &result = assumed[index];
    Type type = argument.getType();
    if (!result.pinned) {
      // Too narrow an integer is a flag, which is left to go both ways.
      if (type.isIndex() || (type.isInteger() && type.getIntOrFloatBitWidth() >= 8))
        result.value = solver.valueOf(SizeSolver::sizeOf(argument)).value_or(valueForRole(argument, size));
      for (auto [dimension, extent] : llvm::enumerate(rankedShape(argument)))
        result.shape.push_back(ShapedType::isStatic(extent)
                                   ? extent
                                   : solver.valueOf(SizeSolver::sizeOf(argument, dimension)).value_or(size));
    }
    if (!result.value && ShapedType::isStaticShape(rankedShape(argument)))
      continue;
    std::string text = result.value ? std::to_string(*result.value)
                                    : llvm::join(llvm::map_range(result.shape, llvm::itostr), "x");
    result.sentence =
        llvm::formatv("{0} {1} is {2} {3}.", result.value ? "Argument" : "The shape of argument", index,
                      result.pinned ? "pinned to" : "assumed to be", text);
  }
  return assumed;
}

} // namespace loupe::analysis::cost

#include "analysis/shapes/AssumedArguments.h"

#include "analysis/shapes/SizeSolver.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/Matchers.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

constexpr int64_t assumedWindow = 3;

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

bool fitsArgument(const ArgumentPin &pin, Value argument) {
  const Type type = argument.getType();
  if (pin.data && pin.shape->empty())
    return type.isIntOrIndexOrFloat() || (isa<ShapedType>(type) && shapeOfArgument(argument).empty());
  if (type.isIntOrIndex())
    return pin.integerOfWidth(type.isIndex() ? 64 : type.getIntOrFloatBitWidth()).has_value();
  if (isa<FloatType>(type))
    return pin.real.has_value();
  const auto vector = dyn_cast<VectorType>(type);
  return pin.shape &&
         succeeded(verifyCompatibleShape(*pin.shape, vector ? vector.getShape() : shapeOfArgument(argument)));
}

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
  SizeSolver solver(function);
  for (const auto &[index, given] : pins) {
    if (index >= assumed.size())
      continue;
    const Value argument = function.getArgument(index);
    AssumedArgument &pin = assumed[index];
    if (argument.getType().isIntOrIndex())
      pin.value = given.integerOfWidth(
          argument.getType().isIndex() ? 64 : argument.getType().getIntOrFloatBitWidth());
    else if (given.shape && succeeded(verifyCompatibleShape(*given.shape, shapeOfArgument(argument))))
      pin.shape.assign(given.shape->begin(), given.shape->end());
    pin.pinned = pin.value || !pin.shape.empty();
    if (pin.value)
      solver.prefer(solver.sizeOf({index}), *pin.value);
    for (auto [dimension, extent] : llvm::enumerate(pin.shape))
      solver.prefer(solver.sizeOf({index, dimension}), extent);
  }
  // A window slides over all of an input that is given. An input that is not given is as small as it can be.
  for (const SizeSolver::Window &window : solver.windows()) {
    for (const AffineExpr trips : window.reductionTrips)
      solver.prefer(trips, assumedWindow);
    for (const AffineExpr trips : window.parallelTrips)
      solver.prefer(trips, solver.isFixed(window.extent) ? INT64_MAX : size);
    solver.prefer(window.extent, 1);
  }
  for (const SizeSolver::Unknown &unknown : solver.unknowns())
    solver.prefer(solver.sizeOf(unknown),
                  unknown.dimension ? size : valueForRole(function.getArgument(unknown.argument), size));

  for (auto [argument, result] : llvm::zip_equal(function.getArguments(), assumed)) {
    const Type type = argument.getType();
    // Too narrow an integer is a flag, which is left to go both ways.
    if (!result.pinned && (type.isIndex() || (type.isInteger() && type.getIntOrFloatBitWidth() >= 8)))
      result.value = valueForRole(argument, size);
    if (!result.pinned)
      result.shape = llvm::to_vector(shapeOfArgument(argument));
  }
  for (const auto &[unknown, value] : llvm::zip_equal(solver.unknowns(), solver.solve()))
    if (AssumedArgument &result = assumed[unknown.argument]; !result.pinned)
      (unknown.dimension ? result.shape[*unknown.dimension] : *result.value) = value;

  for (auto [index, argument, result] : llvm::enumerate(function.getArguments(), assumed))
    if (result.value)
      result.assumption = {result.pinned ? Assumption::PinnedValue : Assumption::AssumedValue,
                           std::to_string(*result.value), static_cast<int64_t>(index)};
    else if (ShapedType::isDynamicShape(shapeOfArgument(argument)))
      result.assumption = {result.pinned ? Assumption::PinnedShape : Assumption::AssumedShape,
                           llvm::join(llvm::map_range(result.shape, llvm::itostr), "x"),
                           static_cast<int64_t>(index)};
  return assumed;
}

} // namespace loupe::analysis

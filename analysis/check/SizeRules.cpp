#include "analysis/check/SizeRules.h"

#include <mlir/Analysis/FlatLinearValueConstraints.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Interfaces/ValueBoundsOpInterface.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Transforms/Passes.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

bool isFunctionArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner()->isEntryBlock() &&
         isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

} // namespace

SizeRules::SizeRules(ModuleOp module, const Signature &signature) : context(module.getContext()) {
  bool hasIndex = false;
  for (auto [index, parameter] : llvm::enumerate(signature.arguments)) {
    hasIndex |= parameter.type.isIndex();
    for (auto [dimension, size] : llvm::enumerate(parameter.shape))
      if (ShapedType::isDynamic(size))
        variables.push_back({static_cast<unsigned>(index), dimension});
    addLayoutRules(index, parameter);
  }
  if (variables.empty() && !hasIndex)
    return;

  // Inlined, so that the ops of the functions that it calls count too.
  OwningOpRef<ModuleOp> flat = module.clone();
  if (llvm::count_if(flat->getOps<FunctionOpInterface>(), [](auto op) { return !op.isExternal(); }) > 1) {
    PassManager passes(context);
    passes.addPass(createInlinerPass({}, [](OpPassManager &) {}));
    (void)passes.run(*flat);
  }
  flat->getBody()->front().walk([&](Operation *op) { addOpRules(op); });
}

/// A dimension must fit in the next larger stride, or elements would overlap.
void SizeRules::addLayoutRules(unsigned argument, const Parameter &parameter) {
  for (auto [dimension, stride] : llvm::enumerate(parameter.strides)) {
    if (!ShapedType::isDynamic(parameter.shape[dimension]) || stride <= 0)
      continue;
    for (auto [other, otherStride] : llvm::enumerate(parameter.strides))
      if (otherStride > stride || (otherStride == stride && other < dimension))
        add(getAffineConstantExpr(otherStride, context), variableFor({argument, dimension}) * stride, false);
  }
}

void SizeRules::addOpRules(Operation *op) {
  if (isa<memref::CopyOp, memref::CastOp>(op)) {
    const Value source = op->getOperand(0);
    const Value target = isa<memref::CopyOp>(op) ? op->getOperand(1) : op->getResult(0);
    if (auto type = dyn_cast<MemRefType>(source.getType()); type && isa<MemRefType>(target.getType()))
      for (int64_t dimension = 0; dimension < type.getRank(); ++dimension)
        add(sizeOf(source, dimension), sizeOf(target, dimension), true);
    return;
  }
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !structured.hasDynamicShape())
    return;

  SmallVector<AffineExpr> lastIndices(structured.getNumLoops());
  SmallVector<std::pair<AffineExpr, AffineExpr>> compoundSubscripts;
  for (OpOperand &operand : op->getOpOperands())
    for (auto [dimension, subscript] :
         llvm::enumerate(structured.getMatchingIndexingMap(&operand).getResults())) {
      const AffineExpr size = sizeOf(operand.get(), static_cast<int64_t>(dimension));
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      if (!size)
        continue;
      if (!loop)
        compoundSubscripts.emplace_back(size, subscript);
      else if (AffineExpr &last = lastIndices[loop.getPosition()])
        add(size - 1, last, true);
      else
        last = size - 1;
    }
  // A loop of unknown length still runs once.
  llvm::replace(lastIndices, AffineExpr(), getAffineConstantExpr(0, context));
  for (auto [size, subscript] : compoundSubscripts)
    add(size - 1, subscript.replaceDims(lastIndices), false);
}

AffineExpr SizeRules::sizeOf(Value shaped, int64_t dimension) {
  if (auto type = cast<ShapedType>(shaped.getType()); !type.isDynamicDim(dimension))
    return getAffineConstantExpr(type.getDimSize(dimension), context);
  if (isFunctionArgument(shaped))
    return variableFor({cast<BlockArgument>(shaped).getArgNumber(), dimension});

  AffineMap bound;
  ValueDimList operands;
  auto stop = [](Value value, std::optional<int64_t>, ValueBoundsConstraintSet &) {
    return isFunctionArgument(value);
  };
  if (failed(ValueBoundsConstraintSet::computeBound(bound, operands, presburger::BoundType::EQ,
                                                    {shaped, dimension}, stop)))
    return {};
  SmallVector<AffineExpr> terms;
  for (auto [value, itsDimension] : operands) {
    if (!isFunctionArgument(value))
      return {};
    terms.push_back(itsDimension ? sizeOf(value, *itsDimension)
                                 : variableFor({cast<BlockArgument>(value).getArgNumber(), std::nullopt}));
  }
  return bound.getResult(0).replaceDimsAndSymbols(ArrayRef(terms).take_front(bound.getNumDims()),
                                                  ArrayRef(terms).drop_front(bound.getNumDims()));
}

AffineExpr SizeRules::variableFor(Unknown unknown) {
  if (!llvm::is_contained(variables, unknown))
    variables.push_back(unknown);
  return getAffineDimExpr(llvm::find(variables, unknown) - variables.begin(), context);
}

void SizeRules::add(AffineExpr larger, AffineExpr smaller, bool isEquality) {
  Sizes factors;
  // A rule that is not linear is left to chance, and to the guards.
  if (!larger || !smaller || larger == smaller ||
      failed(getFlattenedAffineExpr(larger - smaller, variables.size(), 0, &factors)) ||
      factors.size() != variables.size() + 1)
    return;
  const int64_t constant = factors.pop_back_val();
  rules.push_back({factors, constant, isEquality});
}

// Sizes grow where they can. One that had to shrink never grows again, so that this settles.
bool SizeRules::repair(Sizes &sizes, ArrayRef<bool> fixed) const {
  constexpr int64_t largestSize = 1 << 20;
  constexpr int rounds = 100;
  Sizes ceilings(sizes.size(), largestSize);
  const int64_t smallestSize = llvm::is_contained(sizes, 0) ? 0 : 1;

  auto shortfall = [&](const Rule &rule) {
    int64_t sum = rule.constant;
    for (auto [factor, size] : llvm::zip(rule.factors, sizes))
      sum += factor * size;
    return rule.isEquality ? -sum : std::max<int64_t>(0, -sum);
  };
  auto mend = [&](const Rule &rule, bool grow) {
    for (auto [index, factor] : llvm::enumerate(rule.factors)) {
      const int64_t missing = shortfall(rule);
      if (missing == 0 || factor == 0 || fixed[index] || ((missing > 0) == (factor > 0)) != grow)
        continue;
      const int64_t change = llvm::divideCeilSigned(std::abs(missing), std::abs(factor));
      if (grow)
        sizes[index] = std::min(sizes[index] + change, ceilings[index]);
      else
        ceilings[index] = sizes[index] = std::max(sizes[index] - change, smallestSize);
    }
  };
  for (int round = 0; round < rounds && llvm::any_of(rules, shortfall); ++round)
    for (const Rule &rule : rules) {
      mend(rule, /*grow=*/true);
      mend(rule, /*grow=*/false);
    }
  return llvm::none_of(rules, shortfall);
}

} // namespace loupe::analysis::check

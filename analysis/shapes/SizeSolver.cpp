#include "analysis/shapes/SizeSolver.h"

#include "analysis/lowering/Extract.h"

#include <mlir/Analysis/FlatLinearValueConstraints.h>
#include <mlir/Analysis/Presburger/Simplex.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Interfaces/ValueBoundsOpInterface.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Transforms/Passes.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// This keeps every set bounded.
constexpr int64_t largestSize = int64_t{1} << 40;

bool isFunctionArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner()->isEntryBlock() &&
         isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

/// The values that must have one shape for the op to be valid, apart from what a linalg op's maps demand.
SmallVector<Value> equallyShaped(Operation *op) {
  SmallVector<Value> values;
  if (isa_and_present<tensor::CastOp, memref::CastOp, memref::CopyOp>(op) ||
      (op && op->hasTrait<OpTrait::Elementwise>()))
    llvm::copy_if(llvm::concat<Value>(op->getOperands(), op->getResults()), std::back_inserter(values),
                  [](Value it) { return isa<TensorType, BaseMemRefType>(it.getType()); });
  return values;
}

} // namespace

ArrayRef<int64_t> shapeOfArgument(Value argument) {
  SmallVector<Type> types = {argument.getType()};
  for (Operation *user : argument.getUsers())
    if (isa<CastOpInterface>(user))
      llvm::append_range(types, user->getResultTypes());
  for (const Type type : isa<TensorType, BaseMemRefType>(argument.getType()) ? types : SmallVector<Type>())
    if (auto shaped = dyn_cast<ShapedType>(type); shaped && shaped.hasRank())
      return shaped.getShape();
  return {};
}

class SizeSolver::ConstraintReader {
public:
  explicit ConstraintReader(SizeSolver &solver) : solver(solver) {}

  /// A dimension must fit in the next larger stride, or elements would overlap.
  void readLayout(Value argument) {
    auto type = dyn_cast<MemRefType>(argument.getType());
    if (!type || type.getLayout().isIdentity() || !type.isStrided())
      return;
    const SmallVector<int64_t> strides = type.getStridesAndOffset().first;
    for (auto [dimension, stride] : llvm::enumerate(strides))
      for (auto [other, otherStride] : llvm::enumerate(strides))
        if (type.isDynamicDim(dimension) && stride > 0 &&
            (otherStride > stride || (otherStride == stride && other < dimension)))
          add(constant(otherStride), sizeOf(argument, dimension) * stride, /*isEquality=*/false);
  }

  void readOp(Operation *op) {
    if (auto structured = dyn_cast<linalg::LinalgOp>(op); structured && structured.hasDynamicShape())
      return readLoops(structured);
    const SmallVector<Value> values = equallyShaped(op);
    for (const Value value : values)
      for (size_t dimension = 0; dimension < shapeOf(value).size(); ++dimension)
        add(sizeOf(values.front(), dimension), sizeOf(value, dimension), /*isEquality=*/true);
  }

  /// Each is a size that is at least zero, and whether it is zero.
  SetVector<std::pair<AffineExpr, unsigned>> constraints;

private:
  AffineExpr constant(int64_t value) const { return getAffineConstantExpr(value, solver.context); }

  static ArrayRef<int64_t> shapeOf(Value value) {
    auto type = cast<ShapedType>(value.getType());
    return type.hasRank()              ? type.getShape()
           : isFunctionArgument(value) ? shapeOfArgument(value)
                                       : ArrayRef<int64_t>();
  }

  void readLoops(linalg::LinalgOp op) {
    SmallVector<AffineExpr> trips(op.getNumLoops());
    SmallVector<std::pair<AffineExpr, AffineExpr>> windows;
    for (OpOperand &operand : op->getOpOperands())
      for (auto [dimension, subscript] : llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
        const AffineExpr size = sizeOf(operand.get(), dimension);
        if (auto loop = dyn_cast<AffineDimExpr>(subscript); !loop)
          windows.emplace_back(size, subscript);
        else if (AffineExpr &known = trips[loop.getPosition()])
          add(size, known, /*isEquality=*/true);
        else
          known = size;
      }
    // A loop of unknown length still runs once.
    llvm::replace(trips, AffineExpr(), constant(1));
    const auto lastIndices = llvm::map_to_vector(trips, [](AffineExpr it) { return it - 1; });
    for (auto [size, subscript] : windows) {
      add(size, subscript.replaceDims(lastIndices) + 1, /*isEquality=*/false);
      if (!size || isa<AffineConstantExpr>(subscript))
        continue;
      Window &window = solver.foundWindows.emplace_back(size);
      for (auto [loop, kind] : llvm::enumerate(op.getIteratorTypesArray()))
        if (subscript.isFunctionOfDim(loop))
          (kind == utils::IteratorType::reduction ? window.reductionTrips : window.parallelTrips)
              .push_back(trips[loop]);
    }
  }

  /// In terms of the unknowns. Null where it does not follow from them.
  AffineExpr sizeOf(Value shaped, size_t dimension) {
    const ArrayRef<int64_t> shape = shapeOf(shaped);
    if (dimension < shape.size() && ShapedType::isStatic(shape[dimension]))
      return constant(shape[dimension]);
    if (isFunctionArgument(shaped))
      return solver.sizeOf({cast<BlockArgument>(shaped).getArgNumber(), dimension});
    if (!sizes.contains({shaped, dimension})) {
      const SmallVector<Value> alike = equallyShaped(shaped.getDefiningOp());
      const AffineExpr size = alike.size() > 1 ? sizeOf(alike.front(), dimension)
                              : shape.empty()  ? nullptr
                                               : computeSize(shaped, dimension);
      sizes[{shaped, dimension}] = size;
    }
    return sizes[{shaped, dimension}];
  }

  AffineExpr computeSize(Value shaped, size_t dimension) {
    AffineMap bound;
    ValueDimList operands;
    const auto stop = [](Value value, std::optional<int64_t>, ValueBoundsConstraintSet &) {
      return isFunctionArgument(value) || equallyShaped(value.getDefiningOp()).size() > 1;
    };
    if (failed(ValueBoundsConstraintSet::computeBound(bound, operands, presburger::BoundType::EQ,
                                                      {shaped, static_cast<int64_t>(dimension)}, stop)))
      return {};
    SmallVector<AffineExpr> terms;
    for (auto [value, itsDimension] : operands) {
      if (value == shaped || (!itsDimension && !isFunctionArgument(value)))
        return {};
      if (const Unknown index = {itsDimension ? 0 : cast<BlockArgument>(value).getArgNumber()};
          itsDimension) {
        terms.push_back(sizeOf(value, *itsDimension));
      } else {
        if (!solver.sizeOf(index))
          solver.variables.push_back(index);
        terms.push_back(solver.sizeOf(index));
      }
    }
    return llvm::is_contained(terms, nullptr)
               ? nullptr
               : bound.getResult(0).replaceDimsAndSymbols(ArrayRef(terms).take_front(bound.getNumDims()),
                                                          ArrayRef(terms).drop_front(bound.getNumDims()));
  }

  void add(AffineExpr larger, AffineExpr smaller, bool isEquality) {
    if (larger && smaller && larger != smaller)
      constraints.insert({larger - smaller, isEquality});
  }

  SizeSolver &solver;
  DenseMap<std::pair<Value, size_t>, AffineExpr> sizes;
};

SizeSolver::SizeSolver(FunctionOpInterface function) : context(function.getContext()) {
  for (const BlockArgument argument : function.getArguments())
    for (auto [dimension, size] : llvm::enumerate(shapeOfArgument(argument)))
      if (ShapedType::isDynamic(size))
        variables.push_back({argument.getArgNumber(), dimension});
  if (variables.empty() && llvm::none_of(function.getArgumentTypes(), std::mem_fn(&Type::isIndex)))
    return;

  OwningOpRef<ModuleOp> module = extractFunction(function);
  if (llvm::count_if(module->getOps<FunctionOpInterface>(), [](auto op) { return !op.isExternal(); }) > 1) {
    PassManager passes(context);
    passes.addPass(createInlinerPass({}, [](OpPassManager &) {}));
    std::ignore = passes.run(*module);
  }
  auto inlined = cast<FunctionOpInterface>(module->getBody()->front());
  ConstraintReader reader(*this);
  for (const Value argument : inlined.getArguments())
    reader.readLayout(argument);
  inlined.walk([&](Operation *op) { reader.readOp(op); });

  solutions.appendVar(presburger::VarKind::SetDim, variables.size());
  for (const unsigned variable : llvm::seq<unsigned>(variables.size())) {
    solutions.addBound(presburger::BoundType::LB, variable, 0);
    solutions.addBound(presburger::BoundType::UB, variable, largestSize);
  }
  // Ops in different branches may contradict each other. Then the first one holds.
  for (const auto &[size, isEquality] : reader.constraints)
    tryToAdd(size, isEquality);
}

AffineExpr SizeSolver::sizeOf(Unknown unknown) const {
  const auto found = llvm::find(variables, unknown);
  return found == variables.end() ? nullptr : getAffineDimExpr(found - variables.begin(), context);
}

std::optional<SizeSolver::Row> SizeSolver::flatten(AffineExpr size) const {
  SmallVector<int64_t> factors;
  if (!size || failed(getFlattenedAffineExpr(size, variables.size(), 0, &factors)) ||
      factors.size() != variables.size() + 1)
    return std::nullopt;
  return Row(presburger::getDynamicAPIntVec(factors));
}

std::pair<int64_t, int64_t> SizeSolver::boundsOf(const Row &size) const {
  const auto [least, most] = presburger::Simplex(solutions).computeIntegerBounds(size);
  return {static_cast<int64_t>(*least),
          static_cast<int64_t>(std::min(*most, llvm::DynamicAPInt(largestSize)))};
}

bool SizeSolver::tryToAdd(AffineExpr size, bool isEquality) {
  const std::optional<Row> row = flatten(size);
  if (!row)
    return false;
  presburger::IntegerPolyhedron narrowed = solutions;
  isEquality ? narrowed.addEquality(*row) : narrowed.addInequality(*row);
  if (narrowed.isIntegerEmpty())
    return false;
  solutions = std::move(narrowed);
  return true;
}

void SizeSolver::preferAtLeast(AffineExpr size, int64_t value) {
  if (const std::optional<Row> row = flatten(size))
    tryToAdd(size - std::min(value, boundsOf(*row).second));
}

void SizeSolver::prefer(AffineExpr size, int64_t value) {
  const std::optional<Row> row = flatten(size);
  if (!row)
    return;
  // Between its bounds, a size may skip values, such as the odd ones.
  constexpr int64_t mostSkipped = 64;
  const auto [least, most] = boundsOf(*row);
  const int64_t nearest = std::max(least, std::min(value, most));
  for (int64_t distance = 0; distance < mostSkipped; ++distance)
    if (tryToAdd(size - (nearest + distance), /*isEquality=*/true) ||
        tryToAdd(size - (nearest - distance - 1), /*isEquality=*/true))
      return;
}

bool SizeSolver::isFixed(AffineExpr size) const {
  const std::optional<Row> row = flatten(size);
  const auto [least, most] = row ? boundsOf(*row) : std::pair<int64_t, int64_t>(0, 1);
  return least == most;
}

SmallVector<int64_t> SizeSolver::solve() const {
  return variables.empty() ? SmallVector<int64_t>()
                           : SmallVector<int64_t>(presburger::getInt64Vec(*solutions.findIntegerLexMin()));
}

} // namespace loupe::analysis

#include "analysis/lowering/Shuffles.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/Dialect/Vector/Transforms/LoweringPatterns.h>
#include <mlir/Interfaces/FunctionInterfaces.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// In elements. Below these, moving elements between registers is about as cheap.
constexpr int64_t longRow = 16;
constexpr int64_t largeTranspose = 128;

bool reducesLongRow(vector::MultiDimReductionOp op) {
  const VectorType type = op.getSourceVectorType();
  return !type.isScalable() && type.getRank() > 0 && op.isReducedDim(type.getRank() - 1) &&
         type.getShape().back() >= longRow;
}

bool suitsMemory(vector::TransposeOp op) {
  const VectorType type = op.getSourceVectorType();
  // These users may take it for nothing.
  return !type.isScalable() && type.getNumElements() >= largeTranspose && type.getShape().back() > 1 &&
         op.getType().getShape().back() > 1 && op.getPermutation().back() != type.getRank() - 1 &&
         type.getElementType().isIntOrFloat() &&
         llvm::is_contained({8, 16, 32, 64}, type.getElementTypeBitWidth()) &&
         op->getParentOfType<FunctionOpInterface>() &&
         llvm::none_of(op->getUsers(), llvm::IsaPred<vector::ContractionOp, vector::TransposeOp>);
}

/// Where the rows of a vector lie in the buffer.
struct Rows {
  VectorType type;
  SmallVector<int64_t> strides;

  VectorType row() { return VectorType::get(type.getShape().back(), type.getElementType()); }

  void forEach(ImplicitLocOpBuilder &builder, function_ref<void(ArrayRef<int64_t>, Value start)> visit) {
    const ArrayRef<int64_t> rows = type.getShape().drop_back();
    for (const int64_t row : llvm::seq(computeProduct(rows))) {
      const SmallVector<int64_t> position = delinearize(row, computeStrides(rows));
      visit(position,
            arith::ConstantIndexOp::create(builder, linearize(position, ArrayRef(strides).drop_back())));
    }
  }
};

/// The side with fewer and longer rows takes the strided accesses.
void lowerThroughMemory(vector::TransposeOp op) {
  Rows from = {op.getSourceVectorType()}, to = {op.getType()};
  const bool scatters = from.type.getShape().back() > to.type.getShape().back();
  Rows &plain = scatters ? to : from, &strided = scatters ? from : to;
  plain.strides = computeStrides(plain.type.getShape());
  strided.strides = applyPermutation(plain.strides, scatters ? invertPermutationVector(op.getPermutation())
                                                             : llvm::to_vector(op.getPermutation()));

  ImplicitLocOpBuilder builder(op.getLoc(), op.getContext());
  builder.setInsertionPointToStart(&op->getParentOfType<FunctionOpInterface>().front());
  const Value buffer =
      memref::AllocaOp::create(builder, MemRefType::get(to.type.getNumElements(), to.type.getElementType()));
  builder.setInsertionPoint(op);
  const auto offsets = llvm::map_to_vector(llvm::seq(strided.row().getNumElements()),
                                           [&](int64_t lane) { return lane * strided.strides.back(); });
  const Value indices = arith::ConstantOp::create(
      builder, DenseIntElementsAttr::get(strided.row().clone(builder.getIndexType()), offsets));
  const Value all = arith::ConstantOp::create(
      builder, DenseElementsAttr::get(strided.row().clone(builder.getI1Type()), true));
  from.forEach(builder, [&](ArrayRef<int64_t> position, Value start) {
    const Value row = vector::ExtractOp::create(builder, op.getVector(), position);
    if (scatters)
      vector::ScatterOp::create(builder, Type(), buffer, start, indices, all, row);
    else
      vector::StoreOp::create(builder, row, buffer, start);
  });
  Value result = ub::PoisonOp::create(builder, to.type);
  to.forEach(builder, [&](ArrayRef<int64_t> position, Value start) {
    const Value row = scatters ? Value(vector::LoadOp::create(builder, to.row(), buffer, start))
                               : vector::GatherOp::create(builder, to.row(), buffer, start, indices, all,
                                                          ub::PoisonOp::create(builder, to.row()));
    result = vector::InsertOp::create(builder, row, result, position);
  });
  op.replaceAllUsesWith(result);
  op.erase();
}

} // namespace

bool reducesOnlyLongRows(ModuleOp module) {
  std::array<bool, 2> found{};
  module.walk([&](vector::MultiDimReductionOp op) { found[reducesLongRow(op)] = true; });
  return found[true] && !found[false];
}

void reduceLongRows(ModuleOp module) {
  SmallVector<Operation *> reductions;
  module.walk([&](vector::MultiDimReductionOp op) {
    if (reducesLongRow(op) && !op.isMasked())
      reductions.push_back(op);
  });
  if (reductions.empty())
    return;
  RewritePatternSet patterns(module.getContext());
  vector::populateVectorMultiReductionLoweringPatterns(patterns,
                                                       vector::VectorMultiReductionLowering::InnerReduction);
  (void)applyOpPatternsGreedily(
      reductions, std::move(patterns),
      GreedyRewriteConfig().setStrictness(GreedyRewriteStrictness::ExistingAndNewOps));
}

void transposeThroughMemory(ModuleOp module) {
  module.walk([](vector::TransposeOp op) {
    if (!suitsMemory(op))
      return;
    op.getContext()->loadDialect<memref::MemRefDialect, ub::UBDialect>();
    lowerThroughMemory(op);
  });
}

} // namespace loupe::analysis

// As loops, `linalg.batch_matmul` has its reduction innermost, and stays scalar.
#include "passes/winograd/Matmul.h"

#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes::winograd {
namespace {

struct BlockProduct {
  Emitter &emitter;
  Value left;
  Value right;
  RegisterBlock block;

  Value emit(Value result, OpFoldResult batch, OpFoldResult firstRow, OpFoldResult column) const {
    const auto type = VectorType::get(block.lanes, emitter.element);
    const bool inBounds = true;
    const auto rows = llvm::map_to_vector(llvm::seq(block.rows), [&](int64_t row) {
      return emitter.apply(firstRow, [&](AffineExpr first) { return first + row; });
    });
    const SmallVector<Value> zeros(block.rows, emitter.constant(emitter.builder.getZeroAttr(type)));
    const SmallVector<Value> bounds =
        emitter.indices({emitter.fixed(0), emitter.fixed(shapeOf(left).back()), emitter.fixed(1)});
    auto reduction = emitter.create<scf::ForOp>(bounds[0], bounds[1], bounds[2], zeros);

    emitter.builder.setInsertionPointToStart(reduction.getBody());
    const Value k = reduction.getInductionVar();
    const Value shared = emitter.create<vector::TransferReadOp>(
        type, right, emitter.indices({batch, k, column}), emitter.number(0), ArrayRef(inBounds));
    SmallVector<Value> sums;
    for (auto [row, sum] : llvm::zip_equal(rows, reduction.getRegionIterArgs())) {
      const Value factor = emitter.create<vector::BroadcastOp>(type, emitter.load(left, {batch, row, k}));
      sums.push_back(emitter.create<vector::FMAOp>(factor, shared, sum));
    }
    emitter.create<scf::YieldOp>(sums);

    emitter.builder.setInsertionPointAfter(reduction);
    for (auto [row, sum] : llvm::zip_equal(rows, reduction.getResults()))
      result = Emitter::written(emitter.create<vector::TransferWriteOp>(
                                    sum, result, emitter.indices({batch, row, column}), ArrayRef(inBounds)),
                                result);
    return result;
  }
};

/// The last block steps back over the one before it, and computes some results again, so there is no tail.
Value forEachBlock(Emitter &emitter, int64_t size, int64_t step, Value result, Emitter::LoopBody body) {
  return emitter.loop(emitter.fixed(size), step, result, [&](OpFoldResult start, Value carried) {
    if (size % step != 0)
      start = emitter.atMost(size - step, emitter.builder.getAffineDimExpr(0), start);
    return body(start, carried);
  });
}

} // namespace

RegisterBlock registerBlockFor(int64_t rows, int64_t columns, int64_t lanesPerRegister, MatmulTuning tuning) {
  const auto evenPart = [](int64_t size, int64_t most) {
    return llvm::divideCeilSigned(size, llvm::divideCeilSigned(size, most));
  };
  return {evenPart(rows, tuning.rows), std::min(columns, tuning.registersPerGroup * lanesPerRegister)};
}

Value emitVectorMatmul(Emitter &emitter, Value left, Value right, Value result, int64_t lanesPerRegister,
                       MatmulTuning tuning) {
  const ArrayRef<int64_t> shape = shapeOf(result);
  const BlockProduct product{emitter, left, right,
                             registerBlockFor(shape[1], shape[2], lanesPerRegister, tuning)};
  return emitter.loop(emitter.fixed(shape[0]), 1, result, [&](OpFoldResult batch, Value inBatch) {
    return forEachBlock(emitter, shape[1], product.block.rows, inBatch, [&](OpFoldResult row, Value inRows) {
      return forEachBlock(
          emitter, shape[2], product.block.lanes, inRows,
          [&](OpFoldResult column, Value inBlock) { return product.emit(inBlock, batch, row, column); });
    });
  });
}

} // namespace loupe::passes::winograd

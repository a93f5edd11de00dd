#include "passes/expand-index/Lanes.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes {
namespace {

constexpr int64_t mostUnrolledLanes = 64;

SmallVector<Value> unrollLanes(OpBuilder &builder, Location loc, ValueRange vectors, unsigned resultCount,
                               LaneFunction function) {
  const auto type = cast<VectorType>(vectors.front().getType());
  SmallVector<SmallVector<Value>> operandsByLane(type.getNumElements());
  for (Value vector : vectors)
    for (OpResult element : vector::ToElementsOp::create(builder, loc, vector).getElements())
      operandsByLane[element.getResultNumber()].push_back(element);

  SmallVector<SmallVector<Value>> lanesByResult(resultCount);
  for (ValueRange operands : operandsByLane)
    for (auto [lanes, value] : llvm::zip_equal(lanesByResult, function(operands)))
      lanes.push_back(value);
  return llvm::map_to_vector(lanesByResult, [&](ValueRange lanes) -> Value {
    return vector::FromElementsOp::create(builder, loc, type, lanes);
  });
}

SmallVector<Value> loopOverLanes(OpBuilder &builder, Location loc, ValueRange vectors, unsigned resultCount,
                                 LaneFunction function) {
  const auto type = cast<VectorType>(vectors.front().getType());
  const auto rowType = VectorType::get(type.getNumElements(), type.getElementType(), type.isScalable());
  const auto reshape = [&](ValueRange values, VectorType to) {
    return llvm::map_to_vector(values, [&](Value value) -> Value {
      return value.getType() == to ? value : vector::ShapeCastOp::create(builder, loc, to, value);
    });
  };
  const SmallVector<Value> rows = reshape(vectors, rowType);
  const Value zero = arith::ConstantIndexOp::create(builder, loc, 0);
  const Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  Value count = arith::ConstantIndexOp::create(builder, loc, type.getNumElements());
  if (type.isScalable())
    count = arith::MulIOp::create(builder, loc, count, vector::VectorScaleOp::create(builder, loc));

  // Every lane is overwritten, so any vector of the type will do as a start.
  auto loop =
      scf::ForOp::create(builder, loc, zero, count, one, SmallVector<Value>(resultCount, rows.front()));
  builder.setInsertionPointToStart(loop.getBody());
  const OpFoldResult lane = loop.getInductionVar();
  SmallVector<Value> results = function(llvm::map_to_vector(
      rows, [&](Value row) -> Value { return vector::ExtractOp::create(builder, loc, row, lane); }));
  for (auto [result, row] : llvm::zip_equal(results, loop.getRegionIterArgs()))
    result = vector::InsertOp::create(builder, loc, result, row, lane);
  scf::YieldOp::create(builder, loc, results);
  builder.setInsertionPointAfter(loop);
  return reshape(loop.getResults(), type);
}

} // namespace

bool canMapLanes(VectorType type) { return type.getNumScalableDims() <= 1; }

SmallVector<Value> mapLanes(OpBuilder &builder, Location loc, ValueRange vectors, unsigned resultCount,
                            LaneFunction function) {
  const auto type = cast<VectorType>(vectors.front().getType());
  const bool isShort = !type.isScalable() && type.getNumElements() <= mostUnrolledLanes;
  return (isShort ? unrollLanes : loopOverLanes)(builder, loc, vectors, resultCount, function);
}

} // namespace loupe::passes

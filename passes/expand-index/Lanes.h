// Applies scalar code to each lane of vectors.
#pragma once

#include <mlir/IR/Builders.h>

namespace loupe::passes {

/// Builds, at the builder's insertion point, one lane of each result from that lane of each operand.
using LaneFunction = llvm::function_ref<llvm::SmallVector<mlir::Value>(mlir::ValueRange)>;

/// False with two scalable dimensions, whose lanes can't be put in a row.
bool canMapLanes(mlir::VectorType type);

/// Operands and results share one type. Short vectors are unrolled; long and scalable ones get a loop.
llvm::SmallVector<mlir::Value> mapLanes(mlir::OpBuilder &builder, mlir::Location loc,
                                        mlir::ValueRange vectors, unsigned resultCount,
                                        LaneFunction function);

} // namespace loupe::passes

// What an op becomes when its vectors have their dimensions in another order.
#pragma once

#include <mlir/IR/Builders.h>

namespace loupe::passes::transposes {

/// Dimension `i` of a value's permuted form is its dimension `layout[i]`: the permutation of the
/// `vector.transpose` that would make that form.
using Layout = llvm::SmallVector<int64_t, 4>;

/// A vector of fixed size and of rank 1 or more; null for any other value.
mlir::VectorType plainVectorOf(mlir::Value value);

mlir::VectorType permutedType(mlir::Value value, const Layout &layout);

/// Whether both put the elements in one order, as they differ only in where unit dimensions go.
bool haveSameOrder(mlir::Value value, const Layout &first, const Layout &second);

/// Whether the permuted form is a mere `vector.shape_cast` of the value.
bool keepsOrder(mlir::Value value, const Layout &layout);

/// A splat constant, poison or broadcast scalar, which can be made again in any shape.
bool isUniform(mlir::Value value);
mlir::Value remakeUniform(mlir::OpBuilder &builder, mlir::Value value, mlir::VectorType type);

/// The layout of each operand of an op and then of each result; empty for a scalar.
using OpLayouts = llvm::SmallVector<Layout, 4>;

llvm::SmallVector<mlir::Value> valuesOf(mlir::Operation *op);

/// What follows for an op if one of its values is permuted. Nothing if a transpose can't pass it.
std::optional<OpLayouts> inferLayouts(mlir::Operation *op, mlir::Value known, const Layout &layout);

/// Builds the op on permuted operands. The results have the right order, but maybe other unit dimensions.
llvm::SmallVector<mlir::Value> buildPermuted(mlir::OpBuilder &builder, mlir::Operation *op,
                                             const OpLayouts &layouts, mlir::ValueRange operands);

/// A `vector.shape_cast`, unless the value has that type.
mlir::Value reshape(mlir::OpBuilder &builder, mlir::Location loc, mlir::Value value, mlir::Type type);

} // namespace loupe::passes::transposes

// Where the views of one buffer lie in it.
#pragma once

#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Value.h>

namespace loupe::passes {

/// Whether every element of the view that `op` makes is one of its source. That does not hold for
/// `memref.reinterpret_cast`.
bool staysInSource(mlir::Operation *op);

/// Whether both are views of one memref, and provably share no byte.
bool areDisjointViews(mlir::Value first, mlir::Value second);

/// Whether its static strides may put two elements at one address.
bool overlapsItself(mlir::MemRefType type);

} // namespace loupe::passes

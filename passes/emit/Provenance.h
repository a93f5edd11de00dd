// Where a tensor comes from, and so how it may lie in memory.
#pragma once

#include <mlir/IR/Value.h>

namespace loupe::passes {

/// Whichever way the user's pipeline bufferizes function boundaries,
/// MLIR lowers a gather only from a buffer whose rows are known to have no gaps.
enum class Storage {
  /// It is allocated in the function.
  Packed,
  /// It is an argument, or a part of one. By default, MLIR gives those unknown strides.
  OfArgument,
  /// It is a slice that skips elements of its rows.
  Gapped,
  Unknown,
};

struct Provenance {
  Storage storage = Storage::Unknown;
  bool isSlice = false;
  /// Some type on its way says that all dimensions but the last are 1.
  bool isOneRow = false;
};

Provenance provenanceOf(mlir::Value tensor);

/// An op that gives a static tensor another shape, and keeps the order of its elements.
bool isReshape(mlir::Operation *op);
mlir::Value beforeReshapes(mlir::Value tensor);

/// Whether the dimensions of a tensor or memref can be joined.
bool canFlatten(mlir::Value array);

/// By default, bufferization gives such a tensor unknown strides, and vector loads of it become scalar ones.
bool isTensorArgument(mlir::Value value);
inline constexpr const char *needsContiguousArguments =
    "Its gain needs contiguous arguments: bufferize with "
    "function-boundary-type-conversion=identity-layout-map.";

} // namespace loupe::passes

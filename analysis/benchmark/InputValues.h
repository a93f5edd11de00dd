// Decides which values a benchmark gives an argument or an absent weight, and how they lie in memory.
#pragma once

#include "analysis/benchmark/runtime/Program.h"
#include "report/Arguments.h"

#include <mlir/IR/BuiltinTypes.h>

namespace loupe::analysis {

/// The integer or the float at the bottom of a memref, a vector or a complex number.
mlir::Type scalarOf(mlir::Type type);
/// How many of those a value of this type holds. The type is no memref.
int64_t numbersIn(mlir::Type type);
/// Returns nothing for a type that the runtime can't draw or compare.
std::optional<LoupeElement> elementOf(mlir::Type type);

/// Fills in the element, the seed and the range. Equal names give equal values.
std::optional<LoupeInput> describeInput(mlir::Type type, llvm::ArrayRef<int64_t> shape, llvm::StringRef name,
                                        bool isWeight);

/// The number or the array of a pin, as elements of that kind. It is empty for a shape.
std::string bytesOfPin(const ArgumentPin &pin, LoupeElement element);

struct Layout {
  int64_t offset = 0;
  llvm::SmallVector<int64_t> strides;
  /// The elements from the start of the buffer to the end of the memref.
  int64_t span = 0;
};
/// What the type leaves open is as in a contiguous buffer.
Layout layoutOf(mlir::MemRefType type, llvm::ArrayRef<int64_t> shape);

} // namespace loupe::analysis

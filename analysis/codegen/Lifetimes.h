// When each of a function's own buffers is needed, and so how much memory it takes at once.
#pragma once

#include <mlir/Interfaces/FunctionInterfaces.h>

#include <map>

namespace loupe::analysis::cost {

struct Lifetime {
  /// The size is unset for a dynamic shape.
  std::optional<int64_t> bytes;
  /// The line of the allocating op.
  int line = 0;
  /// Its first and last use, on any scale.
  int64_t first = 0;
  int64_t last = 0;
  /// A loop that hands a new buffer to its next trip holds two.
  int copies = 1;
};

/// Returns nothing unless the type is a tensor or memref of static shape.
std::optional<int64_t> bytesOf(mlir::Type type);

/// What a bufferized function and its callees allocate, with the bytes that are added to align it.
std::vector<Lifetime> lifetimesIn(mlir::FunctionOpInterface function);

/// A buffer of dynamic shape takes what `bytesByLine` has for its line.
int64_t peakBytes(llvm::ArrayRef<Lifetime> lifetimes, const std::map<int, int64_t> &bytesByLine);

} // namespace loupe::analysis::cost

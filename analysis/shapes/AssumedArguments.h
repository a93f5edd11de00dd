// Values for the integer arguments and `?` sizes that loop counts may depend on.
#pragma once

#include "report/Arguments.h"
#include "report/Cost.h"

#include <mlir/Interfaces/FunctionInterfaces.h>

#include <optional>

namespace loupe::analysis {

/// Stands for any size, bound or trip count that nothing decides.
inline constexpr int64_t assumedCount = 64;

struct AssumedArgument {
  /// An integer or index argument has a value, and a tensor or memref has a shape.
  std::optional<int64_t> value;
  llvm::SmallVector<int64_t> shape;
  /// Nothing for an argument whose type says all that the estimate needs.
  std::optional<Assumption> assumption;
  bool pinned = false;
};

/// Whether the estimate or the check can give the argument this value or shape.
bool fitsArgument(const ArgumentPin &pin, mlir::Value argument);

/// One for each argument. Sizes agree with each other and with the static ones, as the ops demand. The rest
/// are `size`.
std::vector<AssumedArgument> assumeArguments(mlir::FunctionOpInterface function, const PinnedArguments &pins,
                                             int64_t size = assumedCount);

/// A size at which the function's widest loop makes whole trips: `assumedCount`, or a larger power of two.
int64_t sizeToEnterLoops(mlir::FunctionOpInterface function);

} // namespace loupe::analysis

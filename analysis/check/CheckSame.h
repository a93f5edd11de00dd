// Runs two functions on the same seeded inputs, confined, and compares all that they do.
#pragma once

#include "report/Arguments.h"
#include "report/Check.h"

#include <mlir/Interfaces/FunctionInterfaces.h>

namespace loupe::analysis {

struct CheckSettings {
  /// The float error allowed, as a share of the largest result. At 0, inputs also hold NaN and infinity.
  double tolerance = 0;
  PinnedArguments arguments;
};

/// The two are in one context. Compiling them may crash, so call this in a child process; it gives its
/// answer within `limits::checkTime` unless the compiler hangs.
Check checkSame(mlir::FunctionOpInterface before, mlir::FunctionOpInterface after,
                const CheckSettings &settings);

} // namespace loupe::analysis

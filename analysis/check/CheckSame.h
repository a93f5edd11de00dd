// Runs two functions on the same seeded inputs, confined, and compares all that they do.
#pragma once

#include "report/Arguments.h"
#include "report/Check.h"

#include <mlir/Interfaces/FunctionInterfaces.h>

namespace loupe::analysis {

struct CheckSettings {
  /// At 0, floats must agree bit for bit. Otherwise each may be off by this share of itself, or by what its
  /// rounding explains.
  double tolerance = 0;
  /// The user gave it, and it is a share of the largest result.
  bool isExplicit = false;
  /// A transform says that it rounds differently, and may spread NaNs and infinities.
  bool mayRound = false;
  PinnedArguments arguments;
  /// For scalable vectors.
  int vectorBits = 128;
  /// As `Check::run`.
  std::optional<int> onlyRun;
  /// True while a disagreement awaits its explanation, so that it is known if the check ends without a
  /// verdict.
  std::shared_ptr<bool> hasOpenDifference = std::make_shared<bool>();
};

/// The two are in one context. Compiling them may crash, so call this in a child process; it gives its
/// answer within `limits::checkTime` unless the compiler hangs.
Check checkSame(mlir::FunctionOpInterface before, mlir::FunctionOpInterface after,
                const CheckSettings &settings);

} // namespace loupe::analysis

// Runs two functions on the same seeded inputs, confined, and compares all that they do.
#pragma once

#include "report/Arguments.h"
#include "report/Check.h"
#include "report/Steps.h"

#include <mlir/Interfaces/FunctionInterfaces.h>

namespace loupe::analysis {

struct CheckSettings {
  FloatContract contract = FloatContract::Reorders;
  /// The user's own, as a share of the largest result. It replaces the one that the types give.
  std::optional<double> tolerance;
  /// A transform says that it reorders sums, so no run has to show that first.
  bool isKnownToRound = false;
  PinnedArguments arguments;
  /// For scalable vectors.
  int vectorBits = 128;
  /// As `Check::run`.
  std::optional<int> onlyRun;
  bool savesInputs = false;
  /// If set, the values of these ops, one of each side, are compared in place of the results.
  std::array<mlir::Operation *, 2> probed = {};
  /// True while a disagreement awaits its explanation, so that it is known if the check ends without a
  /// verdict.
  std::shared_ptr<bool> hasOpenDifference = std::make_shared<bool>();
};

/// The two are in one context. Compiling them may crash, so call this in a child process; it gives its
/// answer within `limits::checkTime` unless the compiler hangs.
Check checkSame(mlir::FunctionOpInterface before, mlir::FunctionOpInterface after,
                const CheckSettings &settings);

} // namespace loupe::analysis

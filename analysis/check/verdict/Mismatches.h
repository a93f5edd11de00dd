// The elements in which two outcomes differ, and the ways in which such a difference can be explained.
#pragma once

#include "analysis/check/execute/Run.h"

#include <cmath>

namespace loupe::analysis::check {

struct Mismatch {
  size_t array = 0;
  /// It is -1 where the shapes or the printed texts differ.
  int64_t index = 0;
  /// It is infinite if either float is not finite, and 0 between zeros of different signs.
  double distance = INFINITY;
};

bool identicalAt(const Array &left, const Array &right, int64_t index);
/// As `Mismatch::distance`, and 0 where they are identical.
double distanceAt(const Array &left, const Array &right, int64_t index);

/// Visits the elements that are not identical. Any NaN is identical to any other.
void forEachMismatch(const Outcome &before, const Outcome &after,
                     llvm::function_ref<void(const Mismatch &)> visit);

/// "result 0", "global @count in a second call" or "the printed output".
std::string nameOfArray(llvm::ArrayRef<Output> outputs, const Outcome &outcome, size_t array);

/// "result 0 at [3] was 1 and is now 2". `isUndefined` says that the changed side's value is junk.
std::string describe(const Mismatch &mismatch, llvm::ArrayRef<Output> outputs, const Outcome &before,
                     const Outcome &after, bool isUndefined);

} // namespace loupe::analysis::check

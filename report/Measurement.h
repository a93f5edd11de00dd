// What a benchmark measured, and where.
#pragma once

#include "report/Check.h"

#include <cmath>

namespace loupe {

/// The time of one call.
struct Measurement {
  /// The median of the samples.
  double seconds = 0;
  /// The distance from the median to the farther quartile.
  double spread = 0;

  /// Two times whose spreads overlap are no change.
  bool differsFrom(const Measurement &other) const {
    return std::abs(seconds - other.seconds) > spread + other.spread;
  }
};

struct Chip {
  std::string name;
  /// VLEN, or 0 without a vector unit.
  int vectorBits = 0;
  /// The times are an emulator's, and say nothing of any chip.
  bool emulated = false;
};

/// The part of a benchmark's run that is about one function.
struct BoardRun {
  Chip chip;
  /// Whether the before and the after side gave the same results there.
  Verdict verdict = Verdict::Unchecked;
  /// The first difference, or why there is no verdict.
  std::string detail;
};

} // namespace loupe

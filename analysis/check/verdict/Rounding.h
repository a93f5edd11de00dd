// Tells rounding from error, element by element, by how far noise in the arithmetic moves each.
#pragma once

#include "analysis/check/verdict/Differences.h"

namespace loupe::analysis::check {

/// An element in which the sides differ by more than its own size excuses.
struct Mismatch {
  size_t array = 0;
  int64_t index = 0;
  double distance = 0;
  /// Only its last few bits differ, which in 16 bits is more than any share allows.
  bool isNear = false;
};

struct Survey {
  std::vector<Mismatch> mismatches;
  /// Some float differs by no more than rounding would: the sides are not meant to agree bit for bit.
  bool showsRounding = false;
  /// The original has a NaN or an infinity among its results.
  bool overflows = false;
};

/// Of arrays whose shapes agree. A float may be off by `share` of its own size, or by its last bit.
Survey survey(const Comparison &comparison, const Outcome &before, const Outcome &after, double share,
              bool signedZeros);

/// Drops the mismatches that moved about as far between a plain and a noisy run of one side, and that
/// `mayExcuse`.
void dropRoundingErrors(std::vector<Mismatch> &mismatches, const Outcome &plain, const Outcome &noisy,
                        llvm::function_ref<bool(const Mismatch &)> mayExcuse);

} // namespace loupe::analysis::check

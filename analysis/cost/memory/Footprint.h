// The cache lines that one access touches over some of the loops around it.
#pragma once

#include "analysis/cost/memory/Accesses.h"

namespace loupe::analysis::cost {

/// Runs of bytes on a grid. Two runs have at least a line between them.
class Footprint {
public:
  /// Over the first `depth` of the access's movements.
  Footprint(const Access &access, size_t depth, int64_t lineBytes);

  /// On average over the trips of the other loops, which change its alignment.
  double lines() const { return lineCount; }
  /// The offset from the access's address of a byte. Those of successive `sample`s are evenly spread.
  int64_t offsetOf(int sample) const;
  /// Whether it touches the line that starts at this offset from the access's address.
  bool touches(int64_t offset) const;
  /// Its lines may share a few sets. This is how many bytes would fill all sets as much.
  double crowding(int64_t wayBytes) const;

private:
  struct Axis {
    int64_t stride;
    int64_t count;
  };

  int64_t lineBytes;
  int64_t lowest = 0;
  int64_t runBytes;
  /// By rising stride.
  llvm::SmallVector<Axis, 4> axes;
  double lineCount = 0;
};

/// A number below `count`. For any `axis`s, those of successive `sample`s are evenly spread over their grid.
int64_t spreadIndex(int sample, size_t axis, int64_t count);

} // namespace loupe::analysis::cost

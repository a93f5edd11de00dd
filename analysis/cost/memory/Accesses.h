// Where each load and store goes: its first address, and its stride and extent in each loop around it.
#pragma once

#include "analysis/cost/trace/IntegerState.h"

#include <llvm/ADT/DenseMap.h>

namespace loupe::analysis::cost {

/// A loop, or a call, which is a loop of one trip. A function has new ones at each place that calls it.
struct Scope {
  int parent = -1;
  /// The trip count of the scope's longest run.
  int64_t trips = 1;
  /// The blocks of code that are in no scope inside it: from each one's first instruction to its end.
  llvm::DenseMap<int, int> blocks;
};

struct Movement {
  int64_t stride = 0;
  int64_t count = 1;
  /// The first trip that has the access.
  int64_t start = 0;
};

struct Access {
  int instruction = 0;
  int scope = 0;
  /// False if its address depends on data.
  bool followed = true;
  uint64_t address = 0;
  int64_t bytes = 0;
  /// From one element of a strided access to the next.
  Movement elements;
  /// The first is the movement in the access's own scope. Those in the enclosing scopes follow.
  llvm::SmallVector<Movement, 4> movements;
};

struct AccessPattern {
  /// Each comes after its parent. The first is the driver's.
  std::vector<Scope> scopes;
  /// In the order in which they first ran.
  std::vector<Access> accesses;
};

/// Builds the pattern from the trips that the walk follows.
class AccessLog {
public:
  /// `key` tells the scope from the others in its parent.
  void enter(int key);
  void addBlock(int begin, int end) { pattern.scopes[runs.back().scope].blocks.try_emplace(begin, end); }
  void add(int instruction, const Transfer &transfer, const IntegerState &state);
  /// What was added since the last trip is trip `first`, and stands for those up to `end`.
  void endTrip(int64_t first, int64_t end);
  void leave();

  AccessPattern take();

private:
  struct Sample {
    int64_t trip = 0;
    uint64_t address = 0;
  };

  /// One access over the trips of one run.
  struct Track {
    /// The access as seen in the trip in which it reached furthest.
    Access widest;
    Sample first, second, last;
    int64_t endTrip = 0;
    /// Its counts in the inner scopes, summed over `trips`.
    llvm::SmallVector<double, 4> counts;
    double trips = 0;

    Access overAllTrips() const;
  };

  struct Run {
    int scope = 0;
    /// Where its current trip starts in `pattern.accesses`.
    size_t mark = 0;
    std::vector<Track> tracks;
    llvm::DenseMap<std::pair<int, int>, size_t> places;
  };

  AccessPattern pattern;
  llvm::DenseMap<std::pair<int, int>, int> scopesByKey;
  std::vector<Run> runs;
};

} // namespace loupe::analysis::cost

// The caches of a chip, and what a line that misses them costs. docs/cost-model.md explains each figure.
#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace loupe {

struct Cache {
  int64_t bytes = 0;
  int64_t ways = 8;
  /// Cycles for each line that misses this cache and no later one: to fetch it as part of a stream, to write
  /// it back, and to wait for one that was not prefetched.
  double fetch = 0;
  double writeBack = 0;
  double latency = 0;
};

struct Memory {
  /// Ends the sentence "Waits for memory are …".
  std::string source;
  int64_t lineBytes = 64;
  /// The L1 cache comes first.
  std::vector<Cache> caches;
  /// Of data that is n times too large for a cache, 1/n to this power is still there at its next use.
  double sharpness = 2;
  /// Cycles that the core waits for each line that a store misses in the first cache, unless it is streamed.
  double storeMiss = 0;
  /// Streamed stores fetch no line, but in a loop that also streams loads, only keep pace with those.
  bool streamsPastCaches = false;
  /// The prefetcher follows a load that reads several lines, skips some, and reads on.
  bool prefetchesAcrossGaps = true;
};

/// From the JSON of `--memory`. What it leaves out is as in `base`.
llvm::Expected<Memory> parseMemory(llvm::StringRef json, const Memory &base);
/// Prints the JSON that `parseMemory` reads.
std::string spell(const Memory &memory);

} // namespace loupe

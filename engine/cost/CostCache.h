// The estimates made so far. They stay in memory while the worker runs, and on disk for every later one.
#pragma once

#include "report/Cost.h"
#include "support/DiskCache.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

namespace loupe::engine {

/// A hash that no other text has.
std::string keyOf(llvm::StringRef text);

/// Tells this build of the worker, of MLIR and of LLVM from every other.
const std::string &buildId();

class CostCache {
public:
  /// With no folder, nothing is kept on disk.
  explicit CostCache(std::string folder) : disk(std::move(folder)) {}

  /// A plugin or a dialect's definition may change any estimate.
  void dependOn(const std::string &file);
  /// Call this between requests. It may invalidate the pointers that `find` returned.
  void prune();

  const CachedCost *find(llvm::StringRef key);
  void add(CachedCost entry);

  /// The same for cycles that were worked out from estimates.
  std::optional<std::vector<int64_t>> findFigures(llvm::StringRef key);
  void addFigures(llvm::StringRef key, const std::vector<int64_t> &figures);

  /// Set this while estimates depend on something that their keys don't hold.
  bool avoidsDisk = false;

private:
  template <typename T> const T *find(llvm::StringMap<T> &entries, llvm::StringRef key);
  template <typename T> void add(llvm::StringMap<T> &entries, const std::string &key, T entry);

  DiskCache disk;
  std::string dependencies;
  llvm::StringMap<CachedCost> costs;
  llvm::StringMap<std::vector<int64_t>> figureLists;
  int64_t bytes = 0;
};

} // namespace loupe::engine

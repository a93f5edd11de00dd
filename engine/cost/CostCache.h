// The estimates made so far, by any worker of this front end. They outlast edits, requests and workers.
#pragma once

#include "report/Cost.h"
#include "support/process/SharedLog.h"

#include <llvm/ADT/StringMap.h>

namespace loupe::engine {

class CostCache {
public:
  /// Loads the other workers' estimates. This invalidates the pointers that `find` returned.
  void refresh();
  const CachedCost *find(llvm::StringRef key) const;
  void add(CachedCost entry);

private:
  SharedLog log;
  llvm::StringMap<CachedCost> entries;
  int64_t bytes = 0;
};

} // namespace loupe::engine

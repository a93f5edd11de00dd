// The estimates made so far, by any worker of this front end. They outlast edits, requests and workers.
#pragma once

#include "process/SharedLog.h"
#include "report/Cost.h"

#include <llvm/ADT/StringMap.h>

namespace loupe::engine {

class PriceBook {
public:
  /// Takes in what the other workers have found. Pointers from before this call are void.
  void refresh();
  const Price *find(llvm::StringRef key) const;
  void add(Price price);

private:
  SharedLog log;
  llvm::StringMap<Price> prices;
  int64_t bytes = 0;
};

} // namespace loupe::engine

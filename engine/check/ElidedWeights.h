// MLIR prints every weight that it leaves out as `dense_resource<__elided__>`, and takes those of one type
// for one value. They stand for different weights, so the check gives each a name.
#pragma once

#include "engine/document/FunctionVersion.h"

namespace loupe::engine {

/// Renames the weights in the shared IR of both versions while it lives.
class ElidedWeightNames {
public:
  /// A pass may merge weights, as it sees no difference between them. With `mayMerge`, those of a type of
  /// which some are gone keep their one name.
  ElidedWeightNames(const FunctionVersion &before, const FunctionVersion &after, bool mayMerge);
  ElidedWeightNames(const ElidedWeightNames &) = delete;
  ElidedWeightNames &operator=(const ElidedWeightNames &) = delete;
  ~ElidedWeightNames();

  int64_t mergedCount() const { return merged; }

private:
  std::vector<std::pair<mlir::Operation *, mlir::NamedAttribute>> renamed;
  int64_t merged = 0;
};

} // namespace loupe::engine

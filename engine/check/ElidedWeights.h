// MLIR prints every weight that it leaves out as `dense_resource<__elided__>`, and takes those of one type
// for one value. They stand for different weights, so the check gives each a name.
#pragma once

#include "engine/document/FunctionVersion.h"

#include <llvm/ADT/ScopeExit.h>

namespace loupe::engine {

class ElidedWeightNames {
public:
  /// A pass may merge weights, as it sees no difference between them. With `mayMerge`, those of a type of
  /// which some are gone keep their one name.
  ElidedWeightNames(const FunctionVersion &before, const FunctionVersion &after, bool mayMerge);

  /// The IR is shared with other checks, so the weights have their names only while the result lives.
  [[nodiscard]] auto apply() const {
    setAll(named);
    return llvm::scope_exit([this] { setAll(written); });
  }

  int64_t mergedCount() const { return merged; }

private:
  using Attributes = std::vector<std::pair<mlir::Operation *, mlir::NamedAttribute>>;
  static void setAll(const Attributes &attributes);

  Attributes written;
  Attributes named;
  int64_t merged = 0;
};

} // namespace loupe::engine

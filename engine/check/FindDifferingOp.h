#pragma once

#include "engine/check/CheckVersions.h"

namespace loupe::engine {

/// An op of either side, or of both.
using OpOfSides = std::array<mlir::Operation *, 2>;

struct BlamedOp {
  OpOfSides sides{};
  /// As `DifferingOp::suspected`.
  bool suspected = false;
};

/// For a pair that is `Different`: the first changed op whose value differs in the run that showed it. Where
/// no value can be compared, as for a store, it is the first changed op that is not known to agree.
BlamedOp findDifferingOp(const VersionPair &pair);

} // namespace loupe::engine

// Inputs that chance would seldom draw: one special value in a chosen place, among ordinary ones.
#pragma once

#include "analysis/check/inputs/Edges.h"
#include "analysis/check/inputs/Signature.h"

namespace loupe::analysis::check {

struct InjectedValue {
  enum Place : uint8_t { Everywhere, First, Last };

  unsigned argument = 0;
  uint64_t bits = 0;
  Place place = Everywhere;

  bool covers(int64_t index, int64_t count) const {
    return place == Everywhere || index == (place == First ? 0 : count - 1);
  }
};

struct InjectedRun {
  /// What its floats are like, which decides whom it can judge.
  Edge edge = Edge::Ties;
  llvm::SmallVector<InjectedValue, 2> values;
};

/// `work` is in innermost loop trips. A function that takes longer gets fewer.
std::vector<InjectedRun> injectedRuns(const Signature &signature, const Traits &traits, double work);

} // namespace loupe::analysis::check

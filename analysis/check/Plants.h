// Inputs that chance would seldom draw: one special value in a chosen place, among ordinary ones.
#pragma once

#include "analysis/check/Edges.h"
#include "analysis/check/Signature.h"

namespace loupe::analysis::check {

struct Plant {
  enum Place : uint8_t { Everywhere, First, Last };

  unsigned argument = 0;
  uint64_t bits = 0;
  Place place = Everywhere;

  bool covers(int64_t index, int64_t count) const {
    return place == Everywhere || index == (place == First ? 0 : count - 1);
  }
};

struct PlantedRun {
  /// What its floats are like, which decides whom it can judge.
  Edge edge = Edge::Ties;
  llvm::SmallVector<Plant, 2> plants;
};

/// `work` is in innermost loop trips. A function that takes longer gets fewer.
std::vector<PlantedRun> plantedRuns(const Signature &signature, const Traits &traits, double work);

} // namespace loupe::analysis::check

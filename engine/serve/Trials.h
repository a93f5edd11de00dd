// Prices rewrites that may not be made. Each round gives many sites one candidate each, as their layers are
// priced apart.
#pragma once

#include "engine/serve/Pricing.h"

namespace loupe::engine {

struct Candidate {
  /// An index into the steps that compete.
  size_t step = 0;
  StepOptions options;

  bool operator==(const Candidate &) const = default;
};

struct Score {
  /// In a model, of the site's layer, and else of the function.
  std::optional<CycleChange> cycles;
  /// Why there are none.
  std::string error;
  /// There would be none for the input either.
  bool lacksOriginal = false;
  bool assumed = false;
};

/// One site, or several that are tried as one.
struct Contest {
  FunctionId function;
  std::set<int64_t> origins;
  std::vector<Candidate> candidates;
  /// One for each.
  std::vector<Score> scores;
};

/// Where contests are held.
struct Arena {
  const FileVersion &input;
  FileVersionPtr start;
  StepList list;
  /// Those of the list's steps that compete.
  size_t firstStep = 0;
  size_t stepCount = 1;
  const Pricing &pricing;

  const PlannedStep &step(size_t index) const { return list.steps[firstStep + index]; }
};

/// Each of `sites` has one origin. Gathers those that gain only together, and those of a layer that has very
/// many.
std::vector<Contest> gatherContests(const Arena &arena, std::vector<Contest> sites);

void score(const Arena &arena, llvm::MutableArrayRef<Contest> contests);

/// Of whole functions, with the steps as they are. One that can't be priced is left out.
std::map<FunctionId, CycleChange> totalsOf(const Arena &arena, const std::set<FunctionId> &functions);

} // namespace loupe::engine

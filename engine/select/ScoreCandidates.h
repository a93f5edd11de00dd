// Estimates each candidate at each site. The layers of a model are estimated apart, so one run of the steps
// can try one candidate at many sites at once.
#pragma once

#include "engine/select/CandidateVersions.h"
#include "engine/steps/RunSteps.h"

namespace loupe::engine {

/// A transform with all its options settled.
struct Candidate {
  /// An index into the alternative steps of the `SelectionContext`.
  size_t step = 0;
  StepOptions options;
  /// It is never applied. Its score tells what `--fold-weights` would gain.
  bool isAdvice = false;

  bool operator==(const Candidate &) const = default;
};

/// One site, or several that always get the same candidate.
struct SiteGroup {
  FunctionId function;
  std::set<int64_t> origins;
  std::vector<Candidate> candidates;
  std::vector<Score> scores;
};

/// The steps to run from `start`. Some neighbours among them are alternatives, of which a site gets at most
/// one.
struct SelectionContext {
  const FileVersion &input;
  FileVersionPtr start;
  StepList list;
  size_t firstStep = 0;
  size_t stepCount = 1;

  const PlannedStep &step(size_t index) const { return list.steps[firstStep + index]; }
};

/// Takes one group for each site. Merges the sites that gain only together, and those of a layer that has
/// very many.
std::vector<SiteGroup> groupSites(const SelectionContext &selection, std::vector<SiteGroup> sites);

void scoreCandidates(const SelectionContext &selection, llvm::ArrayRef<SiteGroup *> groups,
                     const CostContext &costs);

} // namespace loupe::engine

// The same steps with a transform's baseline in its place.
#pragma once

#include "engine/document/FunctionVersion.h"
#include "engine/steps/RunSteps.h"

namespace loupe::engine {

/// What a results did, as far as running it again takes.
struct RunRecord {
  const FileVersion &input;
  const FileVersionPtr &start;
  const StepList &list;
  const EffectsByFunction &effects;
};

struct DeclaredBaseline {
  const passes::Transform &transform;
  const passes::Baseline &baseline;
};

/// A function as a declared leaves it, or why it has no such version.
struct BaselineVersion {
  FunctionVersion version;
  std::vector<Metric> metrics;
  std::string error;
};

/// The declared gets the sites that the transform rewrote in these functions and in those that they call.
/// Where it fails, that costs only the functions concerned.
std::map<FunctionId, BaselineVersion> runBaseline(const RunRecord &record, const DeclaredBaseline &declared,
                                                  llvm::ArrayRef<FunctionId> functions);

/// The function and those that it calls, directly or not.
std::set<FunctionId> withCallees(const FileVersion &version, llvm::ArrayRef<FunctionId> functions);

/// The origins of the sites that `transform` rewrote in the function, and that its baselines are for.
std::set<int64_t> sitesWithBaseline(const EffectsByFunction &effects, const FunctionId &id,
                                    const passes::Transform &transform);

} // namespace loupe::engine

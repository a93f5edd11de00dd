// The same steps with a transform's baseline in its place.
#pragma once

#include "engine/document/FunctionVersion.h"
#include "engine/steps/RunSteps.h"

namespace loupe::engine {

/// Holds what is needed to repeat a run of steps.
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

/// A function as the baseline rewrites it, or the reason why it can't.
struct BaselineVersion {
  FunctionVersion version;
  std::vector<Metric> metrics;
  std::string error;
};

/// The baseline rewrites the sites that its transform rewrote in these functions and in their callees. A
/// failure affects only the functions concerned.
std::map<FunctionId, BaselineVersion> runBaseline(const RunRecord &record, const DeclaredBaseline &declared,
                                                  llvm::ArrayRef<FunctionId> functions);

/// The origins of the sites that `transform` rewrote in the function, and that its baselines are for.
std::set<int64_t> sitesWithBaseline(const EffectsByFunction &effects, const FunctionId &id,
                                    const passes::Transform &transform);

} // namespace loupe::engine

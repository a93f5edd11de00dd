// The same steps with a transform's baseline in its place.
#pragma once

#include "analysis/layers/Layers.h"
#include "engine/serve/Chain.h"

namespace loupe::engine {

/// A function, and the version of the file that keeps it alive.
struct FunctionVersion {
  FileVersionPtr document;
  const Function *function = nullptr;
  std::shared_ptr<const analysis::Layering> layering;

  analysis::FunctionText text() const { return {function->op, document.get()}; }
};

/// What a chain did, as far as running it again takes.
struct Precedent {
  const FileVersion &input;
  const FileVersionPtr &start;
  const StepList &list;
  const EffectsByFunction &effects;
};

struct Rival {
  const passes::Transform &transform;
  const passes::Baseline &baseline;
};

/// A function as a rival leaves it, or why it has no such version.
struct RivalVersion {
  FunctionVersion version;
  std::vector<Metric> metrics;
  std::string error;
};

/// The rival gets the sites that the transform rewrote in these functions and in those that they call. Where
/// it fails, that costs only the functions concerned.
std::map<FunctionId, RivalVersion> runRival(const Precedent &precedent, const Rival &rival,
                                            llvm::ArrayRef<FunctionId> functions);

/// The function and those that it calls, directly or not.
std::set<FunctionId> withCallees(const FileVersion &version, llvm::ArrayRef<FunctionId> functions);

/// The origins of the sites that `transform` rewrote in the function, and that its baselines are for.
std::set<int64_t> rivalledSites(const EffectsByFunction &effects, const FunctionId &id,
                                const passes::Transform &transform);

} // namespace loupe::engine

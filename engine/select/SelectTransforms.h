// Decides each site by the estimate: which transform takes it and with which options, or that none does.
#pragma once

#include "engine/cost/CostUnits.h"
#include "engine/steps/RunSteps.h"

namespace loupe::engine {

/// This is a `Chooser` for `runSteps`. If the original site has no estimate, the transform's rule decides.
void selectByEstimate(const FileVersion &input, const FileVersionPtr &version,
                      llvm::MutableArrayRef<PlannedStep> steps, const CostContext &costs,
                      bool isolateCrashes);

/// Sets `Site::cycles` and `Site::needsFastMath` of a listing, from a run that is made only to be estimated.
void adviseOnSites(llvm::MutableArrayRef<Site> listed, const FileVersionPtr &input, const StepResults &run,
                   const CostContext &costs);

} // namespace loupe::engine

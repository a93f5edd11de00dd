// Settles each site by the estimate: which transform takes it, with which options, or that none does.
#pragma once

#include "engine/serve/Pricing.h"

namespace loupe::engine {

/// A `Chooser`. A site that can't be priced as it stands is left to the rule.
void chooseByEstimate(const FileVersion &input, const FileVersionPtr &version,
                      llvm::MutableArrayRef<PlannedStep> steps, const Pricing &pricing, bool wary);

} // namespace loupe::engine

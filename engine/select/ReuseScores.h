// Trying every candidate takes most of a run. A model falls into components that no rewrite crosses, so the
// scores of a component hold for every equal one: in the same model, in a later run, and after an edit
// elsewhere.
#pragma once

#include "engine/select/ScoreCandidates.h"

namespace loupe::engine {

/// Like `scoreCandidates`, where the selection has no steps but its alternatives.
void scoreOrReuse(const SelectionContext &selection, llvm::MutableArrayRef<SiteGroup> groups,
                  const CostContext &costs);

} // namespace loupe::engine

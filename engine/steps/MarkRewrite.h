// Writes what a layer was onto the ops that a transform made of it.
#pragma once

#include "engine/document/FileVersion.h"
#include "engine/edit/Draft.h"

namespace loupe::engine {

/// `site` is an op of `version`, and its copy in the draft was just rewritten. This does nothing unless the
/// site was a layer and became a loop.
void markRewrite(const Draft &draft, const FileVersion &version, mlir::Operation *site);

} // namespace loupe::engine

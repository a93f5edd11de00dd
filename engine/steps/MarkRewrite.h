// Records which layers a rewrite took over, and writes what they were onto its new ops.
#pragma once

#include "engine/document/FileVersion.h"
#include "engine/edit/Draft.h"

namespace loupe::engine {

/// `site` is an op of `version`, and its copy in the draft was just rewritten. Only a layer that
/// became a loop gets a mark in the text.
void markRewrite(Draft &draft, const FileVersion &version, mlir::Operation *site);

} // namespace loupe::engine

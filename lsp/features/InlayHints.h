// Each layer's cycles and share, in front of its op.
#pragma once

#include "lsp/features/Worker.h"

namespace loupe::lsp {

/// Returns the hints of the layers that start between the two positions.
llvm::Expected<json::Array> inlayHints(Engine &engine, const RequestContext &subject, Position start,
                                       Position end);

} // namespace loupe::lsp

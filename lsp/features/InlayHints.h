// Each layer's cycles and share, in front of its op.
#pragma once

#include "lsp/features/Worker.h"

namespace loupe::lsp {

/// Of the layers that start between the two positions.
llvm::Expected<json::Array> inlayHints(Engine &engine, const TextOnCore &subject, Position start,
                                       Position end);

} // namespace loupe::lsp

// Shows a profile in the text: the cycles of layers and of slow lines as inlay hints, and their causes in
// hovers.
#pragma once

#include "lsp/features/Worker.h"

namespace loupe::lsp {

/// Profiles the text, unless that is done.
llvm::Expected<std::shared_ptr<const ProfileNotes>> profileNotes(Engine &engine,
                                                                 const RequestContext &subject);

/// Returns the hints between the two positions.
llvm::Expected<json::Array> inlayHints(Engine &engine, const RequestContext &subject, Position start,
                                       Position end);

/// Puts the causes of the line's cycles in front of `hover`, which may be null. It never waits for a profile.
json::Value withCauses(json::Value hover, const RequestContext &subject, Position position);

} // namespace loupe::lsp

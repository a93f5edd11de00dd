// A line above each site: what its transform would gain, or why it does not apply.
#pragma once

#include "lsp/features/Worker.h"

namespace loupe::lsp {

/// The lenses of sites that apply have no title yet, as it takes code generation.
llvm::Expected<json::Array> codeLenses(Engine &engine, const Editor &editor, const RequestContext &subject);

llvm::Expected<json::Value> resolveLens(Engine &engine, const Editor &editor, const Target &target,
                                        json::Object lens);

} // namespace loupe::lsp

// The walkthrough page: as a file for any editor, and in stages for one that has a panel for it.
#pragma once

#include "lsp/features/Worker.h"

namespace loupe::lsp {

/// Writes the page to the user's cache folder, asks the editor to show it, and answers with its URI.
llvm::Expected<json::Value> showWalkthrough(Engine &engine, ServerState &session, const Target &target,
                                            const json::Value &options);

/// Answers `mlirLoupe/preview`. Earlier stages go out as partial results.
llvm::Expected<json::Value> preview(Engine &engine, Connection &connection, const Target &target,
                                    const json::Value &params);

} // namespace loupe::lsp

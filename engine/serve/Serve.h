// Answers one request of a front end.
#pragma once

#include "engine/serve/Workspace.h"
#include "report/channel/Channel.h"

namespace loupe::engine {

/// Calls `answer` with a whole report after each stage. The last one has no pending stage.
void serve(Workspace &workspace, const ReceivedRequest &received,
           llvm::function_ref<void(const Report &)> answer);

} // namespace loupe::engine

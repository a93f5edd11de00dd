#pragma once

#include "engine/serve/Workspace.h"
#include "process/Channel.h"

namespace loupe::engine {

/// Calls `answer` with the whole report after each stage. The last one has nothing pending.
void serve(Workspace &workspace, const ReceivedRequest &received,
           llvm::function_ref<void(const Report &)> answer);

} // namespace loupe::engine

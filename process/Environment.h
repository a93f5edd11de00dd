// The environment of the programs that read the user's files.
#pragma once

#include <vector>

namespace loupe {

/// Ends with a null, as `posix_spawn` takes it. The check runs a file's code in a copy of the worker, and the
/// report prints what that returns. So the worker gets no variable that it does not need, such as a token.
std::vector<char *> neededEnvironment();

} // namespace loupe

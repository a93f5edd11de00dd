// Keeps the passes of a RUN line, which someone else wrote, from changing any file. Their names and options
// don't tell which would: a pass may run others, and a plugin may do anything.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <string>

namespace loupe::engine {

/// From now on, this process and all that it starts find every file read-only. Gives an `errno`.
int forbidWrites();

/// Tries `work` in a child that is stopped before it writes a file or starts a program. If it does not get
/// through, a clause that says why.
std::optional<std::string> misdeedOf(llvm::function_ref<void()> work);

} // namespace loupe::engine

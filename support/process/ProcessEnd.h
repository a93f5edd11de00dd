// Bounding a process's memory, and saying in a report why a process gave no answer.
#pragma once

#include <cstdint>
#include <string>

namespace loupe {

/// Lets this process grow by `bytes` of address space, or less where `ulimit` says so. Past that it exits
/// with a status that `describeEnd` knows. Also turns core dumps off. With `isFinal`, the limit can't be
/// lifted again.
void limitMemory(int64_t bytes, bool isFinal = true);

/// "crashed (Segmentation fault)" or "ran out of memory", for a status from `waitpid`, with the last line of
/// `log`: the descriptor of a file that holds the process's standard error.
std::string describeEnd(int status, int log);

} // namespace loupe

#pragma once

namespace loupe {

/// For a process that is about to fork many times. A fork copies one table entry for each page in use, so its
/// time would grow with the IR that the worker holds. This moves the heap to huge pages, if Linux allows it.
void moveHeapToHugePages();

} // namespace loupe

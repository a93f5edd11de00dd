#pragma once

namespace loupe {

/// Has mimalloc take the heap from huge pages, if Linux allows it. That spares most page faults, and a fork
/// has few table entries to copy. Threads that start later gain from it.
void putHeapOnHugePages();

} // namespace loupe

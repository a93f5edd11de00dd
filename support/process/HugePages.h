#pragma once

namespace loupe {

/// Has mimalloc take the heap from huge pages, if Linux allows it. That spares most page faults, and a fork
/// has few table entries to copy.
void putHeapOnHugePages();

} // namespace loupe

#pragma once

namespace loupe {

/// Has mimalloc take the heap from huge pages, if Linux allows it. That spares most page faults, and a fork
/// has few table entries to copy.
void putHeapOnHugePages();

/// A write to a huge page that a child shares splits it. This joins the pieces, from Linux 6.1 on.
void rejoinHugePages();

} // namespace loupe

#include "support/process/HugePages.h"

#include "support/Limits.h"

#include <mimalloc.h>

#include <memory>
#include <sys/mman.h>

namespace loupe {

void putHeapOnHugePages() {
  // mimalloc's own option would also take the system's reserved huge pages, which a fork may run out of.
  constexpr size_t alignment = 64 * limits::mebibyte, size = limits::reservedHeap - alignment;
  void *mapping = mmap(nullptr, limits::reservedHeap, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  size_t room = limits::reservedHeap;
  if (mapping == MAP_FAILED || !std::align(alignment, size, mapping, room))
    return;
  madvise(mapping, size, MADV_HUGEPAGE);
  mi_manage_os_memory(mapping, size, /*is_committed=*/true, /*is_large=*/false, /*is_zero=*/true,
                      /*numa_node=*/-1);
}

} // namespace loupe

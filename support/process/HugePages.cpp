#include "support/process/HugePages.h"

#include "support/Limits.h"

#include <mimalloc.h>

#include <linux/mman.h>
#include <memory>
#include <sys/mman.h>

namespace loupe {
namespace {

constexpr size_t alignment = 64 * limits::mebibyte, heapBytes = limits::reservedHeap - alignment;
void *heap = nullptr;

} // namespace

void putHeapOnHugePages() {
  // mimalloc's own option would also take the system's reserved huge pages, which a fork may run out of.
  void *mapping = mmap(nullptr, limits::reservedHeap, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  size_t room = limits::reservedHeap;
  if (mapping == MAP_FAILED)
    return;
  heap = std::align(alignment, heapBytes, mapping, room);
  madvise(heap, heapBytes, MADV_HUGEPAGE);
  mi_manage_os_memory(heap, heapBytes, /*is_committed=*/true, /*is_large=*/false, /*is_zero=*/true,
                      /*numa_node=*/-1);
}

void rejoinHugePages() {
  if (heap)
    madvise(heap, heapBytes, MADV_COLLAPSE);
}

} // namespace loupe

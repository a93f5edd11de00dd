#include "support/process/HugePages.h"

#include "support/Limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <fstream>
#include <linux/mman.h>
#include <sys/mman.h>

namespace loupe {

void moveHeapToHugePages() {
  constexpr uint64_t hugePage = 2 * limits::mebibyte;
  // Moving copies the pages that the parent shared. A larger mapping is no arena, but a stack or an array.
  constexpr uint64_t largestArena = 64 * limits::mebibyte;
  int64_t budget = 256 * limits::mebibyte;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; budget > 0 && std::getline(maps, line);) {
    llvm::StringRef rest = line;
    uint64_t start = 0, end = 0;
    if (rest.consumeInteger(16, start) || !rest.consume_front("-") || rest.consumeInteger(16, end) ||
        rest.trim() != "rw-p 00000000 00:00 0" || end - start > largestArena)
      continue;
    for (start = llvm::alignTo(start, hugePage); start + hugePage <= end;
         start += hugePage, budget -= hugePage)
      madvise(reinterpret_cast<void *>(start), hugePage, MADV_COLLAPSE);
  }
}

} // namespace loupe

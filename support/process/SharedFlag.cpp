#include "support/process/SharedFlag.h"

#include <llvm/Support/ErrorHandling.h>

#include <sys/mman.h>

namespace loupe {

std::shared_ptr<bool> makeSharedFlag() {
  void *page = mmap(nullptr, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED)
    llvm::report_bad_alloc_error("mmap");
  return {static_cast<bool *>(page), [](bool *flag) { munmap(flag, sizeof(bool)); }};
}

} // namespace loupe

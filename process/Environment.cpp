#include "process/Environment.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <unistd.h>

namespace loupe {

std::vector<char *> neededEnvironment() {
  constexpr std::array needed = {"LD_LIBRARY_PATH", "PATH",         "TMPDIR",
                                 "ASAN_OPTIONS",    "LSAN_OPTIONS", "UBSAN_OPTIONS"};
  std::vector<char *> kept;
  for (char **variable = environ; *variable; ++variable)
    if (llvm::is_contained(needed, llvm::StringRef(*variable).split('=').first))
      kept.push_back(*variable);
  kept.push_back(nullptr);
  return kept;
}

} // namespace loupe

// What a call to the C library's math functions takes.
#pragma once

#include "cores/Cores.h"

namespace loupe {

struct LibraryCall {
  double cycles = 0;
  /// False where the figure is that of another type, function or core.
  bool isMeasured = false;
};

/// Returns nothing for a function that is like none that was measured.
std::optional<LibraryCall> libraryCall(llvm::StringRef function, const Core &core);

} // namespace loupe

// Pairs each function of one side with its counterpart on the other.
#pragma once

#include "engine/document/FileVersion.h"

namespace loupe::engine {

/// One of the two is null for a function that was added or removed.
struct FunctionPair {
  const Function *before = nullptr;
  const Function *after = nullptr;
};

/// For two versions of one file, by `FunctionId` alone. Those of the before side come first, in their order.
std::vector<FunctionPair> pairVersions(const FileVersion &before, const FileVersion &after);

/// For any two files, in which parts may have come and gone, and the outer module may have another name.
std::vector<FunctionPair> pairFiles(const FileVersion &before, const FileVersion &after);

} // namespace loupe::engine

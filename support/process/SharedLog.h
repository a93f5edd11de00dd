// Records that outlive a worker. All the workers of a front end append to one file in memory, and read the
// others'.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string_view>

namespace loupe {

/// The worker's descriptor of the file. The children that run the user's code close it.
inline constexpr int sharedLogDescriptor = 4;

class SharedLog {
public:
  void readNew(llvm::function_ref<void(std::string_view)> take);
  /// A full log starts afresh.
  void append(std::string_view record);

private:
  int64_t offset = 0;
};

} // namespace loupe

// The one way to ask for the cost of functions. Each distinct unit is estimated once, in a child process of
// its own.
#pragma once

#include "engine/cost/CostUnits.h"

namespace loupe::engine {

/// Versions of one function whose costs will be compared. They are all split into layers or all kept whole,
/// and all get the same assumed sizes. Otherwise a difference in the method would pass for a gain.
struct CostQuery {
  /// Its ops decide the sizes and integers that are assumed.
  const FunctionVersion *original = nullptr;
  std::vector<std::pair<const FunctionVersion *, FunctionCost *>> versions;
  /// The result is shown in full. It gets its assembly, and the peak bytes of the function in one piece.
  bool withAssembly = false;

  /// The size for what no op constrains. It enters the main loop of every version.
  int64_t assumedSize() const;
};

/// Calls `onProgress` now and then, with the layers that are ready filled in.
void estimateCosts(llvm::ArrayRef<CostQuery> queries, const CostContext &context,
                   llvm::function_ref<void()> onProgress = nullptr);

/// The code that the estimate is of, for the user to keep.
llvm::Expected<EmittedCode> emitCode(const FunctionVersion &version, const CostContext &context,
                                     const std::string &symbol = "");

} // namespace loupe::engine

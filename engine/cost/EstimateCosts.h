// The one way to ask for the cost of functions. Each distinct unit is estimated once, in a child process of
// its own.
#pragma once

#include "engine/cost/CostUnits.h"
#include "support/process/ChildProcess.h"
#include "support/process/Throttle.h"

#include <llvm/ADT/StringSet.h>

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

class Estimator {
public:
  explicit Estimator(CostContext context) : context(std::move(context)) {}

  /// Starts on the layers of two versions whose query is still to come, and does not wait for them.
  void startEarly(const FunctionVersion &version, const FunctionVersion &original, const WantedRows &rows);
  /// Call this once. It calls `onProgress` now and then, with the layers that are ready filled in.
  void run(llvm::ArrayRef<CostQuery> queries, llvm::function_ref<void()> onProgress = nullptr);

private:
  struct Side {
    CostUnits &units;
    FunctionCost *result;
    bool withAssembly;
    bool done = false;
  };

  CostUnits &unitsOf(const FunctionVersion &version, const FunctionVersion &original,
                     const WantedRows &rows = std::nullopt);
  void add(const CostQuery &query);
  void queueMissing(const CostUnits &units);
  void estimateMissing();
  void store(const CostUnit &unit, llvm::Expected<Cost> cost);
  void fillAll();

  const CostContext context;
  llvm::function_ref<void()> reportLayers;
  Throttle throttle;
  std::map<const FunctionVersion *, CostUnits> unitsByVersion;
  std::vector<Side> sides;
  llvm::StringSet<> queued;
  int answered = 0;
  /// Until then, the number of estimates may grow, and no count is shown.
  bool hasAllJobs = false;
  /// Failures stay out of the cache, as a time limit may be passed by chance. Each has the lines of its unit.
  llvm::StringMap<std::pair<std::vector<int>, std::string>> failed;
  ChildQueue children;
};

/// The code that the estimate is of, for the user to keep.
llvm::Expected<EmittedCode> emitCode(const FunctionVersion &version, const CostContext &context,
                                     const std::string &symbol = "");

} // namespace loupe::engine

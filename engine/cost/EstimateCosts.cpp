#include "engine/cost/EstimateCosts.h"

#include "analysis/codegen/Emit.h"
#include "engine/PackedJob.h"
#include "engine/steps/Pipeline.h"
#include "support/process/Throttle.h"

#include <mlir/Support/DebugStringHelper.h>

#include <deque>

namespace loupe::engine {
namespace {

class Estimator {
public:
  Estimator(const CostContext &context, llvm::function_ref<void()> onProgress)
      : context(context), onProgress(onProgress) {}

  void add(const CostQuery &query) {
    const int64_t size = query.assumedSize();
    const size_t first = sides.size();
    for (const auto &[version, result] : query.versions) {
      result->layers = version->layering->layers;
      sides.push_back({CostUnits(*version, *query.original, context, size), result, query.withAssembly});
    }
    const auto own = llvm::drop_begin(sides, first);
    const bool byLayer = llvm::all_of(own, [](Side &side) { return side.units.suitsLayers(); });
    for (Side &side : own)
      if (!byLayer)
        side.units.keepWhole();
      else if (query.withAssembly)
        side.units.addMemoryUnit();
  }

  void run() {
    estimateMissing();
    // A function that can't be estimated whole has no cost, but most of its layers may have one.
    std::vector<std::pair<FunctionCost *, std::string>> failures;
    for (Side &side : sides) {
      side.done = side.result->cost || side.units.isSplit() || !side.units.hasLayers();
      if (side.done)
        continue;
      failures.emplace_back(side.result, side.result->costError);
      side.units.splitIntoLayers();
      for (Layer &layer : side.result->layers)
        layer.error.clear();
    }
    onProgress = nullptr;
    estimateMissing();
    for (auto &[result, error] : failures) {
      result->cost.reset();
      result->costError = error;
    }
    for (const Side &side : sides) {
      side.result->isByLayer = side.units.isSplit();
      side.units.addLimits(*side.result);
      if (side.result->cost && !context.core.flaw.empty())
        side.result->cost->assumptions.push_back({Assumption::FlawedModel, context.core.flaw});
      if (side.result->cost && !side.withAssembly)
        side.result->cost->assembly.clear();
    }
  }

private:
  struct Side {
    CostUnits units;
    FunctionCost *result;
    bool withAssembly;
    bool done = false;
  };

  void estimateMissing() {
    std::vector<ChildJob> jobs;
    llvm::StringSet<> started;
    int done = 0;
    for (const Side &side : sides)
      for (const CostUnit &unit : side.done ? llvm::ArrayRef<CostUnit>() : side.units.units())
        if (started.insert(unit.key).second && !context.cache.find(unit.key)) {
          jobs.push_back(packedJob<Cost>(
              "the estimate", limits::costTime, [&] { return side.units.estimate(unit); },
              [&](llvm::Expected<Cost> cost) {
                store(unit, std::move(cost));
                if (context.count)
                  context.count({++done, static_cast<int>(jobs.size())});
              }));
          jobs.back().sharesChild = unit.isSelfContained;
        }
    runInChildren(jobs);
    fillAll();
  }

  void store(const CostUnit &unit, llvm::Expected<Cost> cost) {
    if (cost)
      context.cache.add({unit.key, std::move(*cost), unit.lines});
    else
      failed[unit.key] = {unit.lines, llvm::toString(cost.takeError())};
    if (onProgress && unit.layer)
      throttle.runIfDue([&] {
        fillAll();
        onProgress();
      });
  }

  void fillAll() {
    for (Side &side : sides)
      if (!side.done && !side.result->cost)
        side.units.fill(*side.result, [&](const CostUnit &unit) -> UnitResult {
          const auto failure = failed.find(unit.key);
          if (failure == failed.end())
            return {context.cache.find(unit.key)};
          const auto &[lines, message] = failure->second;
          return {.error = lines == unit.lines ? message : message + " (reported for identical code)"};
        });
  }

  const CostContext &context;
  llvm::function_ref<void()> onProgress;
  Throttle throttle;
  std::deque<Side> sides;
  /// Failures stay out of the cache, as a time limit may be passed by chance. Each has the lines of its unit.
  llvm::StringMap<std::pair<std::vector<int>, std::string>> failed;
};

} // namespace

int64_t CostQuery::assumedSize() const {
  int64_t size = 0;
  for (const FunctionVersion *version : llvm::make_first_range(versions))
    size = std::max(size, analysis::sizeToEnterLoops(version->function->op));
  return size;
}

void estimateCosts(llvm::ArrayRef<CostQuery> queries, const CostContext &context,
                   llvm::function_ref<void()> onProgress) {
  Estimator estimator(context, onProgress);
  for (const CostQuery &query : queries)
    estimator.add(query);
  estimator.run();
}

llvm::Expected<EmittedCode> emitCode(const FunctionVersion &version, const CostContext &context,
                                     const std::string &symbol) {
  const auto emit = [&] {
    std::vector<std::string> ownSteps;
    const std::string written = mlir::debugString(*version.function->op);
    const mlir::FunctionOpInterface function = prepareToCompile(version);
    if (mlir::debugString(*function) != written)
      ownSteps.emplace_back("lower index ops on vectors lane by lane");
    return analysis::emitCode(function, context.core,
                              {asFirstPasses(context.lowering), std::move(ownSteps), symbol});
  };
  std::optional<llvm::Expected<EmittedCode>> result;
  runInChildren(
      {packedJob<EmittedCode>("code generation", limits::codeTime, emit,
                              [&](llvm::Expected<EmittedCode> code) { result.emplace(std::move(code)); })});
  return std::move(*result);
}

} // namespace loupe::engine

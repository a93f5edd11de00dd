#include "engine/cost/EstimateCosts.h"

#include "analysis/codegen/Emit.h"
#include "engine/PackedJob.h"
#include "engine/steps/Pipeline.h"

#include <mlir/Support/DebugStringHelper.h>

namespace loupe::engine {

int64_t CostQuery::assumedSize() const {
  int64_t size = 0;
  for (const FunctionVersion *version : llvm::make_first_range(versions))
    size = std::max(size, analysis::sizeToEnterLoops(version->function->op));
  return size;
}

void Estimator::startEarly(const FunctionVersion &version, const FunctionVersion &original,
                           const WantedRows &rows) {
  children.advance();
  CostUnits &before = unitsOf(original, original), &after = unitsOf(version, original, rows);
  if (before.suitsLayers() && after.suitsLayers()) {
    queueMissing(after);
    queueMissing(before);
  }
  children.advance();
}

void Estimator::run(llvm::ArrayRef<CostQuery> queries, llvm::function_ref<void()> onProgress) {
  for (const CostQuery &query : queries)
    add(query);
  reportLayers = onProgress;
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
  reportLayers = nullptr;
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

CostUnits &Estimator::unitsOf(const FunctionVersion &version, const FunctionVersion &original,
                              const WantedRows &rows) {
  return unitsByVersion.try_emplace(&version, version, original, context, rows).first->second;
}

void Estimator::add(const CostQuery &query) {
  const size_t first = sides.size();
  for (const auto &[version, result] : query.versions) {
    result->layers = version->layering->layers;
    sides.push_back({unitsOf(*version, *query.original), result, query.withAssembly});
  }
  const auto own = llvm::drop_begin(sides, first);
  const bool byLayer = llvm::all_of(own, [](Side &side) { return side.units.suitsLayers(); });
  if (byLayer && !query.withAssembly)
    return;
  // Jobs that started early refer to the units, which change now.
  children.finish();
  const int64_t size = byLayer ? 0 : query.assumedSize();
  for (Side &side : own)
    byLayer ? side.units.addMemoryUnit() : side.units.keepWhole(size);
}

void Estimator::queueMissing(const CostUnits &units) {
  for (const CostUnit &unit : units.units())
    if (!unit.key.empty() && queued.insert(unit.key).second && !context.cache.find(unit.key)) {
      ChildJob job = packedJob<Cost>(
          "the estimate", limits::costTime, [&] { return units.estimate(unit); },
          [&](llvm::Expected<Cost> cost) { store(unit, std::move(cost)); });
      job.sharesChild = unit.isSelfContained;
      children.add(std::move(job));
    }
}

void Estimator::estimateMissing() {
  for (const Side &side : sides)
    if (!side.done)
      queueMissing(side.units);
  hasAllJobs = true;
  children.finish();
  fillAll();
}

void Estimator::store(const CostUnit &unit, llvm::Expected<Cost> cost) {
  if (cost)
    context.cache.add({unit.key, std::move(*cost), unit.lines});
  else
    failed[unit.key] = {unit.lines, llvm::toString(cost.takeError())};
  if (reportLayers && unit.layer)
    throttle.runIfDue([&] {
      fillAll();
      reportLayers();
    });
  ++answered;
  if (context.count && hasAllJobs)
    context.count({answered, static_cast<int>(children.size())});
}

void Estimator::fillAll() {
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

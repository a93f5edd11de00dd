#include "engine/cost/DefaultLayoutLoss.h"

#include "engine/cost/EstimateCosts.h"
#include "engine/steps/Pipeline.h"
#include "passes/emit/Provenance.h"

#include <deque>

namespace loupe::engine {
namespace {

/// A function is compiled whole under a lowering. For a network, that would take longer than all the rest.
constexpr size_t mostWholeLayers = 24;

bool rewroteUserOfArgument(const ComparedFunction &subject, const Effects &effects) {
  return subject.before.function->op
      ->walk([&](mlir::Operation *op) {
        const std::optional<int64_t> origin = llvm::any_of(op->getOperands(), passes::isTensorArgument)
                                                  ? subject.before.document->originOf(op)
                                                  : std::nullopt;
        return origin && llvm::any_of(effects.sites,
                                      [&](const auto &it) { return it.second.contains(*origin); })
                   ? mlir::WalkResult::interrupt()
                   : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

} // namespace

void findDefaultLayoutLosses(llvm::ArrayRef<ComparedFunction> subjects, const EffectsByFunction &effects,
                             const CostContext &context) {
  if (!context.lowering.empty())
    return;
  struct Sides {
    FunctionReport *report;
    FunctionCost before, after;
  };
  std::deque<Sides> results;
  std::vector<CostQuery> queries;
  for (const ComparedFunction &subject : subjects) {
    FunctionReport &report = *subject.report;
    const auto own = effects.find(report.id);
    if (own == effects.end() || !report.before.cost || !report.after.cost ||
        report.after.cost->cycles >= report.before.cost->cycles ||
        report.before.layers.size() > mostWholeLayers || !rewroteUserOfArgument(subject, own->second))
      continue;
    Sides &sides = results.emplace_back(&report);
    queries.push_back({&subject.before, {{&subject.before, &sides.before}, {&subject.after, &sides.after}}});
  }
  if (queries.empty())
    return;
  const std::vector<std::string> lowering =
      llvm::cantFail(splitPipeline("one-shot-bufferize{bufferize-function-boundaries}"));
  Estimator({context.cache, context.core, context.pins, lowering}).run(queries);
  for (const auto &[report, before, after] : results)
    if (before.cost && after.cost && after.cost->cycles > before.cost->cycles)
      report->defaultLayoutLoss = {before.cost->cycles, after.cost->cycles};
}

} // namespace loupe::engine

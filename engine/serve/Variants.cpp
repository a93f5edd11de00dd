#include "engine/serve/Variants.h"

#include "engine/serve/PackedJob.h"

namespace loupe::engine {
namespace {

std::vector<VariantRow> rowsFor(const Precedent &precedent, const FunctionId &id) {
  const std::set<FunctionId> concerned = withCallees(*precedent.start, id);
  std::vector<VariantRow> rows = {{"as written"}};
  for (const passes::Transform &transform : passes::transforms()) {
    if (llvm::none_of(concerned,
                      [&](const FunctionId &it) { return rewrittenSites(precedent.effects, it, transform); }))
      continue;
    std::vector<StepSpec> variants = passes::variantsOf(transform);
    if (variants.empty())
      variants.push_back({.name = transform.name});
    for (const StepSpec &variant : variants)
      rows.push_back({.spec = spell(variant), .step = variant});
  }
  return rows;
}

llvm::Expected<FunctionVersion> rewriteAs(const StepSpec &variant, const Core &core,
                                          const Precedent &precedent, const FunctionId &id) {
  const passes::Transform &transform = *passes::findTransform(variant.name);
  RivalVersion rival = runRival(precedent, {transform, variant.options, &core}, id).at(id);
  if (!rival.error.empty())
    return llvm::createStringError(rival.error);
  return rival.version;
}

void markBest(std::vector<VariantRow> &rows) {
  std::map<std::string, int64_t> fewest;
  for (const VariantRow &row : rows)
    for (const VariantCost &cell : row.costs)
      if (cell.cycles)
        fewest[cell.cpu] =
            fewest.contains(cell.cpu) ? std::min(fewest[cell.cpu], *cell.cycles) : *cell.cycles;
  for (VariantRow &row : rows)
    for (VariantCost &cell : row.costs)
      cell.best = cell.cycles && *cell.cycles == fewest[cell.cpu];
}

} // namespace

void compareVariants(const Precedent &precedent, llvm::MutableArrayRef<ComparedFunction> subjects,
                     const Pricing &pricing) {
  const llvm::ArrayRef<Core> featured = cores().take_while(std::mem_fn(&Core::featured));
  std::vector<ChildJob> jobs;
  for (const ComparedFunction &subject : subjects) {
    subject.report->variants = rowsFor(precedent, subject.report->id);
    for (VariantRow &row : subject.report->variants) {
      row.costs.resize(featured.size());
      for (auto [listed, cell] : llvm::zip_equal(featured, row.costs)) {
        // The user's board has the user's core.
        const Core &core = listed.name == pricing.terms.core.name ? pricing.terms.core : listed;
        cell.cpu = core.name;
        const auto estimate = [&]() -> llvm::Expected<Cost> {
          llvm::Expected<FunctionVersion> version =
              row.step ? rewriteAs(*row.step, core, precedent, subject.report->id) : subject.before;
          if (!version)
            return version.takeError();
          version->layering = std::make_shared<analysis::Layering>(
              analysis::layersByOrigin(version->text(), *subject.before.layering));
          return estimateHere(*version, subject,
                              {pricing.book, {core, pricing.terms.pins, pricing.terms.lowering}});
        };
        jobs.push_back(
            packedJob<Cost>("the estimate", limits::costTime, estimate, [&cell](llvm::Expected<Cost> cost) {
              if (cost)
                std::tie(cell.cycles, cell.assumed) = std::pair(cost->cycles, cost->assumed);
              else
                cell.error = llvm::toString(cost.takeError());
            }));
      }
    }
  }
  runInChildren(jobs);
  for (ComparedFunction &subject : subjects)
    markBest(subject.report->variants);
}

} // namespace loupe::engine

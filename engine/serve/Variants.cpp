#include "engine/serve/Variants.h"

#include "analysis/cost/Estimate.h"

namespace loupe::engine {
namespace {

/// The function of a subject in some version, or why there is none.
using Maker = llvm::function_ref<llvm::Expected<FunctionVersion>(const ComparedFunction &, size_t core)>;

class VariantTable {
public:
  explicit VariantTable(const analysis::PinnedArguments &arguments) : arguments(arguments) {
    llvm::copy_if(analysis::cores(), std::back_inserter(cores),
                  [](const CoreInfo &core) { return core.featured; });
  }

  void addRow(const std::string &spec, llvm::ArrayRef<ComparedFunction *> subjects, Maker make) const {
    std::vector<ChildJob> jobs;
    for (ComparedFunction *subject : subjects) {
      VariantRow &row =
          subject->report->variants.emplace_back(VariantRow{spec, std::vector<VariantCost>(cores.size())});
      for (auto [index, cell] : llvm::enumerate(row.costs)) {
        cell.cpu = cores[index].name;
        llvm::Expected<FunctionVersion> version = make(*subject, index);
        if (!version) {
          cell.error = llvm::toString(version.takeError());
          continue;
        }
        jobs.push_back(
            costJob(*version, subject->before, cores[index], arguments, [&cell](llvm::Expected<Cost> cost) {
              if (cost)
                cell.cycles = cost->cycles;
              else
                cell.error = llvm::toString(cost.takeError());
            }));
      }
    }
    runInChildren(jobs);
  }

  std::vector<CoreInfo> cores;

private:
  const analysis::PinnedArguments &arguments;
};

StepList aimedAt(StepList plan, const CoreInfo &core, const passes::Transform &varied, llvm::StringRef spec) {
  for (StepList::Item &item : plan.transforms) {
    item.invocation.settings.cpu = core.name;
    item.invocation.settings.vectorBits = core.vectorBits;
    if (item.invocation.transform == &varied && spec.contains('='))
      item.invocation = withOptions(item.invocation, spec);
  }
  // As on the stock side, nothing may clean up after MLIR's own transform.
  if (spec.split(':').second == varied.stockOptions && !varied.stockOptions.empty())
    std::ranges::stable_partition(
        plan.transforms, [&](const StepList::Item &it) { return it.invocation.transform != &varied; });
  return plan;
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

void compareVariants(const FileVersionPtr &input, const StepList &plan,
                     const std::map<std::string, Effects> &effects,
                     llvm::MutableArrayRef<ComparedFunction> subjects,
                     const analysis::PinnedArguments &arguments) {
  const VariantTable table(arguments);
  const auto all = llvm::to_vector(llvm::make_pointer_range(subjects));
  table.addRow("as written", all, [](const ComparedFunction &subject, size_t) { return subject.before; });

  for (const passes::Transform &transform : passes::transforms()) {
    auto rewrittenIn = [&](const std::map<std::string, Effects> &those,
                           const ComparedFunction &subject) -> size_t {
      const auto found = those.find(subject.before.function->key);
      return found != those.end() && found->second.sites.contains(&transform)
                 ? found->second.sites.at(&transform).size()
                 : 0;
    };
    const auto touched =
        llvm::filter_to_vector(all, [&](ComparedFunction *it) { return rewrittenIn(effects, *it) > 0; });
    if (touched.empty())
      continue;
    std::vector<std::string> specs = passes::variantsOf(transform);
    if (specs.empty())
      specs.push_back(transform.name);

    for (const std::string &spec : specs) {
      std::vector<Chain> chains(table.cores.size());
      std::vector<std::string> errors;
      for (auto [core, chain] : llvm::zip(table.cores, chains))
        errors.push_back(
            llvm::toString(runChain(*input, input, aimedAt(plan, core, transform, spec)).moveInto(chain)));
      table.addRow(spec, touched,
                   [&](const ComparedFunction &subject, size_t core) -> llvm::Expected<FunctionVersion> {
                     Chain &chain = chains[core];
                     const std::string &key = subject.before.function->key;
                     if (!errors[core].empty())
                       return llvm::createStringError(errors[core]);
                     // A figure for some of the sites would pass for one of all.
                     if (rewrittenIn(chain.effects, subject) < rewrittenIn(effects, subject) ||
                         !chain.output->function(key))
                       return llvm::createStringError(chain.effects[key].refusals[&transform]);
                     return FunctionVersion{chain.output, chain.output->function(key)};
                   });
    }
  }
  for (ComparedFunction &subject : subjects)
    markBest(subject.report->variants);
}

} // namespace loupe::engine

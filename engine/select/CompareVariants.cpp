#include "engine/select/CompareVariants.h"

#include "engine/select/ScoreCandidates.h"

namespace loupe::engine {
namespace {

/// A row of the table. It has the cycles of the fastest of its candidates, as a run of that step would.
struct Row {
  StepSpec spec;
  std::vector<Candidate> candidates;
};

std::vector<StepSpec> variantsOrItself(const passes::Transform &transform) {
  const std::vector<StepSpec> variants = passes::variantsOf(transform);
  return variants.empty() ? std::vector<StepSpec>{{.name = transform.name}} : variants;
}

class VariantComparer {
public:
  VariantComparer(SelectionContext selection, const EffectsByFunction &effects,
                  llvm::MutableArrayRef<ComparedFunction> subjects)
      : selection(std::move(selection)), effects(effects) {
    for (const ComparedFunction &subject : subjects)
      reports[subject.report->id] = subject.report;
    for (const size_t index : llvm::seq(this->selection.stepCount))
      for (const FoundSite &site :
           findSites(*this->selection.start, *this->selection.step(index).invocation.transform, {}))
        opsAtStart[site.origin.begin] = site.op;
  }

  void run(const CostContext &costs) {
    std::vector<SiteGroup> groups = groupSites(selection, rewrittenSites());
    std::vector<std::vector<Row>> rows;
    std::vector<std::vector<VariantRow>> tables;
    for (SiteGroup &group : groups) {
      rows.push_back(expand(group));
      const int line = selection.input.lines().lineAt(*group.origins.begin());
      tables.push_back({{.spec = "as written", .line = line}});
      for (const Row &row : rows.back())
        tables.back().push_back({.spec = spell(row.spec), .step = row.spec, .line = line});
    }
    for (const Core &listed : cores().take_while(std::mem_fn(&Core::featured))) {
      // The caches of `--memory` are those of the user's own core.
      const Core &core = listed.name == costs.core.name ? costs.core : listed;
      SelectionContext onCore = selection;
      for (PlannedStep &step : onCore.list.steps)
        step.invocation.settings.core = &core;
      scoreCandidates(onCore, llvm::to_vector(llvm::make_pointer_range(groups)),
                      {costs.cache, core, costs.pins, costs.lowering, costs.count});
      for (auto [group, own, table] : llvm::zip_equal(groups, rows, tables))
        addColumn(core, group, own, table);
    }
    for (const auto &[group, table] : llvm::zip_equal(groups, tables))
      llvm::append_range(reports.at(group.function)->variants, table);
  }

private:
  /// Returns a group for each rewritten site, with one candidate for each step that could rewrite it.
  std::vector<SiteGroup> rewrittenSites() const {
    std::map<int64_t, FunctionId> functions;
    for (const auto &[id, own] : effects)
      for (const size_t index : llvm::seq(selection.stepCount))
        if (const auto sites = own.sites.find(selection.step(index).invocation.transform);
            sites != own.sites.end() && reports.contains(id))
          for (const int64_t origin : sites->second)
            if (const auto &admitted = selection.step(index).filter.origins;
                !admitted || admitted->contains(origin))
              functions[origin] = id;
    std::vector<SiteGroup> groups;
    for (const auto &[origin, id] : functions) {
      SiteGroup &group = groups.emplace_back(id, std::set{origin});
      for (const size_t index : llvm::seq(selection.stepCount))
        if (const auto &sites = effects.at(id).sites;
            selection.step(index).choices->contains(origin) ||
            (sites.contains(selection.step(index).invocation.transform) &&
             sites.at(selection.step(index).invocation.transform).contains(origin)))
          group.candidates.push_back({index});
    }
    return groups;
  }

  /// Gives the group the candidates of all its steps' variants.
  std::vector<Row> expand(SiteGroup &group) const {
    std::vector<Row> rows;
    const auto op = opsAtStart.find(*group.origins.begin());
    for (const Candidate &each : std::exchange(group.candidates, {})) {
      const passes::Invocation &invocation = selection.step(each.step).invocation;
      for (const StepSpec &variant : variantsOrItself(*invocation.transform)) {
        Row &row = rows.emplace_back(variant);
        const bool estimates = invocation.transform->estimatesAuto && op != opsAtStart.end();
        for (const StepOptions &settled :
             estimates ? invocation.transform->candidates(op->second,
                                                          withOptions(invocation, variant.options).settings)
                       : std::vector<StepOptions>(1))
          row.candidates.push_back({each.step, settled.empty() ? variant.options : settled});
        llvm::copy_if(row.candidates, std::back_inserter(group.candidates),
                      [&](const Candidate &it) { return !llvm::is_contained(group.candidates, it); });
      }
    }
    return rows;
  }

  static void addColumn(const Core &core, const SiteGroup &group, llvm::ArrayRef<Row> rows,
                        std::vector<VariantRow> &table) {
    for (VariantRow &row : table)
      row.costs.push_back({core.name});
    VariantCost &written = table.front().costs.back();
    for (auto [row, shown] : llvm::zip_equal(rows, llvm::drop_begin(table)))
      for (const Candidate &candidate : row.candidates) {
        const Score &score = group.scores[llvm::find(group.candidates, candidate) - group.candidates.begin()];
        VariantCost &cell = shown.costs.back();
        if (score.cycles && score.cycles->after < cell.cycles.value_or(INT64_MAX)) {
          cell = {.cpu = core.name, .cycles = score.cycles->after, .assumed = score.assumed};
          written = {.cpu = core.name, .cycles = score.cycles->before, .assumed = score.assumed};
        }
        for (VariantCost *lacking : {&cell, &written})
          if (!lacking->cycles)
            lacking->error = score.error;
      }
    int64_t fewest = INT64_MAX;
    for (const VariantRow &row : table)
      fewest = std::min(fewest, row.costs.back().cycles.value_or(INT64_MAX));
    for (VariantRow &row : table)
      row.costs.back().best = row.costs.back().cycles == fewest;
  }

  SelectionContext selection;
  const EffectsByFunction &effects;
  std::map<FunctionId, FunctionReport *> reports;
  std::map<int64_t, mlir::Operation *> opsAtStart;
};

} // namespace

void compareVariants(const RunRecord &record, llvm::MutableArrayRef<ComparedFunction> subjects,
                     const CostContext &costs) {
  StepList list = record.list;
  for (size_t first = 0, count = 0; first < list.steps.size(); first += count) {
    count = firstAlternativesOf(llvm::MutableArrayRef(list.steps).drop_front(first)).size();
    if (list.steps[first].spec.kind == StepKind::Transform)
      VariantComparer({record.input, record.start, list, first, count}, record.effects, subjects).run(costs);
  }
  for (const ComparedFunction &subject : subjects)
    std::ranges::stable_sort(subject.report->variants, {}, &VariantRow::line);
}

} // namespace loupe::engine

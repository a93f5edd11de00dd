#include "engine/serve/Variants.h"

#include "engine/serve/Trials.h"

namespace loupe::engine {
namespace {

/// A row of the table. It has the cycles of the cheapest of its candidates, as a run of that step would.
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
  VariantComparer(Arena arena, const EffectsByFunction &effects,
                  llvm::MutableArrayRef<ComparedFunction> subjects)
      : arena(std::move(arena)), effects(effects) {
    for (const ComparedFunction &subject : subjects)
      reports[subject.report->id] = subject.report;
    for (const size_t index : llvm::seq(this->arena.stepCount))
      for (const FoundSite &site :
           findSites(*this->arena.start, *this->arena.step(index).invocation.transform, {}))
        opsAtStart[site.origin.begin] = site.op;
  }

  void run() {
    std::vector<Contest> contests = gatherContests(arena, rewrittenSites());
    std::vector<std::vector<Row>> rows;
    std::vector<std::vector<VariantRow>> tables;
    for (Contest &contest : contests) {
      rows.push_back(expand(contest));
      const int line = arena.input.lines().lineAt(*contest.origins.begin());
      tables.push_back({{.spec = "as written", .line = line}});
      for (const Row &row : rows.back())
        tables.back().push_back({.spec = spell(row.spec), .step = row.spec, .line = line});
    }
    for (const Core &listed : cores().take_while(std::mem_fn(&Core::featured))) {
      // The user's board has the user's core.
      const Terms &terms = arena.pricing.terms;
      const Core &core = listed.name == terms.core.name ? terms.core : listed;
      const Pricing pricing = {arena.pricing.book, {core, terms.pins, terms.lowering}};
      Arena onCore = {arena.input, arena.start, arena.list, arena.firstStep, arena.stepCount, pricing};
      for (PlannedStep &step : onCore.list.steps)
        step.invocation.settings.core = &core;
      score(onCore, contests);
      for (auto [contest, own, table] : llvm::zip_equal(contests, rows, tables))
        addColumn(core, contest, own, table);
    }
    for (const auto &[contest, table] : llvm::zip_equal(contests, tables))
      llvm::append_range(reports.at(contest.function)->variants, table);
  }

private:
  /// For now, each has one candidate for each step that could have taken it.
  std::vector<Contest> rewrittenSites() const {
    std::map<int64_t, FunctionId> functions;
    for (const auto &[id, own] : effects)
      for (const size_t index : llvm::seq(arena.stepCount))
        if (const auto sites = own.sites.find(arena.step(index).invocation.transform);
            sites != own.sites.end() && reports.contains(id))
          for (const int64_t origin : sites->second)
            if (const auto &admitted = arena.step(index).filter.origins;
                !admitted || admitted->contains(origin))
              functions[origin] = id;
    std::vector<Contest> contests;
    for (const auto &[origin, id] : functions) {
      Contest &contest = contests.emplace_back(id, std::set{origin});
      for (const size_t index : llvm::seq(arena.stepCount))
        if (const auto &sites = effects.at(id).sites;
            arena.step(index).choices->contains(origin) ||
            (sites.contains(arena.step(index).invocation.transform) &&
             sites.at(arena.step(index).invocation.transform).contains(origin)))
          contest.candidates.push_back({index});
    }
    return contests;
  }

  /// Gives the contest the candidates of all its steps' variants.
  std::vector<Row> expand(Contest &contest) const {
    std::vector<Row> rows;
    const auto op = opsAtStart.find(*contest.origins.begin());
    for (const Candidate &each : std::exchange(contest.candidates, {})) {
      const passes::Invocation &invocation = arena.step(each.step).invocation;
      for (const StepSpec &variant : variantsOrItself(*invocation.transform)) {
        Row &row = rows.emplace_back(variant);
        const bool estimates = invocation.transform->estimatesAuto && op != opsAtStart.end();
        for (const StepOptions &settled :
             estimates ? invocation.transform->candidates(op->second,
                                                          withOptions(invocation, variant.options).settings)
                       : std::vector<StepOptions>(1))
          row.candidates.push_back({each.step, settled.empty() ? variant.options : settled});
        llvm::copy_if(row.candidates, std::back_inserter(contest.candidates),
                      [&](const Candidate &it) { return !llvm::is_contained(contest.candidates, it); });
      }
    }
    return rows;
  }

  static void addColumn(const Core &core, const Contest &contest, llvm::ArrayRef<Row> rows,
                        std::vector<VariantRow> &table) {
    for (VariantRow &row : table)
      row.costs.push_back({core.name});
    VariantCost &written = table.front().costs.back();
    for (auto [row, shown] : llvm::zip_equal(rows, llvm::drop_begin(table)))
      for (const Candidate &candidate : row.candidates) {
        const Score &score =
            contest.scores[llvm::find(contest.candidates, candidate) - contest.candidates.begin()];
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

  Arena arena;
  const EffectsByFunction &effects;
  std::map<FunctionId, FunctionReport *> reports;
  std::map<int64_t, mlir::Operation *> opsAtStart;
};

} // namespace

void compareVariants(const Precedent &precedent, llvm::MutableArrayRef<ComparedFunction> subjects,
                     const Pricing &pricing) {
  StepList list = precedent.list;
  for (size_t first = 0, count = 0; first < list.steps.size(); first += count) {
    count = firstContestOf(llvm::MutableArrayRef(list.steps).drop_front(first)).size();
    if (list.steps[first].spec.kind == StepKind::Transform)
      VariantComparer({precedent.input, precedent.start, list, first, count, pricing}, precedent.effects,
                      subjects)
          .run();
  }
  for (const ComparedFunction &subject : subjects)
    std::ranges::stable_sort(subject.report->variants, {}, &VariantRow::line);
}

} // namespace loupe::engine

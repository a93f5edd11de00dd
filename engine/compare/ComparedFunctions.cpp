#include "engine/compare/ComparedFunctions.h"

#include "engine/compare/Changes.h"
#include "engine/compare/ModuleChanges.h"

namespace loupe::engine {
namespace {

using namespace mlir;

class Comparer {
public:
  Comparer(FileVersionPtr before, FileVersionPtr after, std::vector<FunctionPair> chosen, Sameness sameness)
      : before(std::move(before)), after(std::move(after)), pairs(std::move(chosen)),
        changes(*this->before, *this->after, pairs, sameness) {}

  std::vector<InventoryEntry> inventory(const std::set<FunctionId> &unaffected = {}) const {
    std::vector<InventoryEntry> entries;
    for (const FunctionPair &pair : pairs) {
      const Function &function = *(pair.before ? pair.before : pair.after);
      const Change change = !pair.before ? Change::Added
                            : !pair.after
                                ? (unaffected.contains(function.id) ? Change::Kept : Change::Removed)
                            : changes.isChanged(pair) ? Change::Changed
                                                      : Change::Kept;
      entries.push_back(
          {function.name, function.id, (pair.before ? before : after)->rangeOf(function.op)->line, change});
    }
    return entries;
  }

  /// With no `record`, the sides are two files.
  std::vector<ComparedFunction> compare(const RunRecord *record, const Wanted &wanted,
                                        std::vector<FunctionReport> &reports) const {
    std::vector<ComparedFunction> compared;
    for (const bool edited : {true, false})
      for (const FunctionPair &pair : pairs)
        if (pair.before && pair.after && changes.isChanged(pair) && changes.isEdited(pair) == edited &&
            (edited || wanted.callers)) {
          compared.push_back({.before = {before, pair.before}, .after = {after, pair.after}});
          reports.push_back({.name = pair.before->name,
                             .id = pair.before->id,
                             .line = before->rangeOf(pair.before->op)->line,
                             .edited = edited});
        }
    for (auto [function, report] : llvm::zip_equal(compared, reports))
      function.report = &report;
    if (record && wanted.baselines)
      addBaselines(*record, wanted, compared);
    if (record)
      addEffects(record->effects, compared);
    for (ComparedFunction &function : compared) {
      if (wanted.cost || wanted.graphs || wanted.variants || wanted.check || !function.baselines.empty())
        addLayers(record, function);
      match(function);
    }
    return compared;
  }

private:
  static void addBaselines(const RunRecord &record, const Wanted &wanted,
                           MutableArrayRef<ComparedFunction> compared) {
    const auto isTooLarge = [&](const ComparedFunction &function) {
      if (wanted.baselinesOfLargeModels)
        return false;
      const analysis::Layering layering = analysis::layersOf(function.before.text());
      return layering.isModel() && layering.layers.size() > mostLayersInFull;
    };
    for (const passes::Transform &transform : passes::transforms())
      for (const passes::Baseline &declared : transform.baselines) {
        std::vector<FunctionId> ids;
        for (const ComparedFunction &function : compared)
          if (!sitesWithBaseline(record.effects, function.report->id, transform).empty() &&
              !isTooLarge(function))
            ids.push_back(function.report->id);
        if (ids.empty())
          continue;
        const auto versions = runBaseline(record, {transform, declared}, ids);
        for (ComparedFunction &function : compared)
          if (const auto found = versions.find(function.report->id); found != versions.end()) {
            const BaselineVersion &made = found->second;
            function.baselines.push_back(made.version);
            function.report->baselines.push_back(
                {declared.name, declared.description, std::nullopt, made.error, declared.leads});
            if (made.error.empty())
              function.report->baselines.back().side = SideReport{.metrics = made.metrics};
          }
      }
  }

  static void addEffects(const EffectsByFunction &effects, MutableArrayRef<ComparedFunction> compared) {
    for (ComparedFunction &function : compared) {
      FunctionReport &report = *function.report;
      const Effects own = effects.contains(report.id) ? effects.at(report.id) : Effects();
      for (const auto &[name, count] : own.metrics) {
        report.before.metrics.push_back({name, count.before});
        report.after.metrics.push_back({name, count.after});
      }
    }
  }

  static void addLayers(const RunRecord *record, ComparedFunction &function) {
    FunctionReport &report = *function.report;
    const Function *written = record ? record->input.function(report.id) : nullptr;
    const analysis::Layering input = analysis::layersOf(
        written ? analysis::FunctionText{written->op, &record->input} : function.before.text());
    const auto set = [&](FunctionVersion &version, SideReport &side) {
      const bool isBefore = &version == &function.before;
      analysis::Layering layering = isBefore && (!written || written == version.function) ? input
                                    : written && version.document->originOf(version.function->op)
                                        ? analysis::layersByOrigin(version.text(), input)
                                        : analysis::layersByLikeness(version.text(), input);
      if (!isBefore)
        analysis::markDifferences(layering, *function.before.layering, &Layer::changed);
      if (!isBefore && &version != &function.after)
        analysis::markDifferences(layering, *function.after.layering, &Layer::differsFromAfter);
      side.layers = layering.layers;
      version.layering = std::make_shared<analysis::Layering>(std::move(layering));
    };
    report.isModel = input.isModel();
    set(function.before, report.before);
    set(function.after, report.after);
    for (auto [version, baseline] : llvm::zip_equal(function.baselines, report.baselines))
      if (baseline.side)
        set(version, *baseline.side);
  }

  void match(ComparedFunction &function) const {
    FunctionReport &report = *function.report;
    report.before.ops = analysis::countOps(function.before.text());
    report.after.ops = analysis::countOps(function.after.text());
    const auto compareWith = [&](const FunctionVersion &base, const std::string &side) {
      function.matchings.push_back({analysis::matchOps(base.text(), function.after.text()), base.layering});
      Comparison &comparison =
          report.comparisons.emplace_back(analysis::summarize(function.matchings.back().ops));
      comparison.base = side;
      // A model never had the transposes of a baseline.
      if (!report.isModel || side == beforeSide)
        report.removedTransposes = std::max(report.removedTransposes, comparison.removedTransposes);
    };
    for (auto [version, baseline] : llvm::zip_equal(function.baselines, report.baselines)) {
      if (!baseline.side)
        continue;
      baseline.side->ops = analysis::countOps(version.text());
      if (version.document->textOf(version.function->op) != after->textOf(function.after.function->op))
        compareWith(version, baseline.name);
    }
    compareWith(function.before, beforeSide);
    report.foldedTransposes = report.written().foldedTransposes;
    report.changedUses = changes.changedUses({function.before.function, function.after.function},
                                             report.comparisons.back().diff);
  }

  FileVersionPtr before;
  FileVersionPtr after;
  std::vector<FunctionPair> pairs;
  Changes changes;
};

Diagnostic explainAbsence(const Function &function, const FileVersion &own, const FileVersion &other) {
  const int64_t begin = own.rangeOf(function.op)->begin;
  const bool partlyRead = llvm::any_of(other.parts(), [](const FileVersion::PlacedPart &placed) {
    return !placed.part->root || !placed.part->skipped.empty();
  });
  return {Severity::Warning, own.name(), own.lines().range(begin, begin),
          spell(function.id) + " is not compared: " + other.name() + " lacks it" +
              (partlyRead ? ", or it is in what was skipped there" : "")};
}

/// With `input`, the sides are later versions of it, and the places are its own.
void reportModuleChanges(const FileVersion &before, const FileVersion &after, const FileVersion *input,
                         Report &report) {
  for (const PlacedModuleChange &change : changesOutsideFunctions(before, after)) {
    ModuleChange &reported = report.moduleChanges.emplace_back(change);
    if (input)
      reported.line = input->lines().lineAt(change.origin.value_or(0));
  }
}

std::vector<FunctionPair> admittedPairs(const FileVersion &before, const FileVersion &after,
                                        const SiteFilter &filter) {
  std::vector<FunctionPair> pairs = pairVersions(before, after);
  std::erase_if(pairs,
                [&](const FunctionPair &pair) { return pair.before && !filter.admits(pair.before->id); });
  return pairs;
}

} // namespace

std::vector<ComparedFunction> compareRun(const FileVersionPtr &input, const StepResults &results,
                                         const SiteFilter &filter, const Wanted &wanted, Report &report) {
  const Comparer comparer(input, results.output, admittedPairs(*input, *results.output, filter),
                          results.isReprinted() ? Sameness::OfIr : Sameness::OfText);
  report.inventory = comparer.inventory(results.unaffected);
  // A transform changes only functions, and what they use.
  if (!filter.functions && llvm::any_of(results.applied, [](const StepResults::AppliedStep &it) {
        return it.step.kind != StepKind::Transform;
      }))
    reportModuleChanges(*input, *results.output, input.get(), report);
  const RunRecord record{*input, input, results.ran, results.effects};
  return comparer.compare(&record, wanted, report.functions);
}

std::vector<ComparedFunction> compareBuilds(const FileVersionPtr &input, const StepResults &before,
                                            const StepResults &after, const SiteFilter &filter,
                                            const Wanted &wanted, Report &report) {
  std::vector<FunctionPair> pairs = admittedPairs(*before.output, *after.output, filter);
  // Where one build failed, its side is still the input.
  std::erase_if(pairs, [&](const FunctionPair &pair) {
    const int part = (pair.before ? pair.before : pair.after)->id.part;
    return before.failures.contains(part) || after.failures.contains(part);
  });
  const Comparer comparer(before.output, after.output, std::move(pairs), Sameness::OfIr);
  report.inventory = comparer.inventory();
  if (!filter.functions && before.failures.empty() && after.failures.empty())
    reportModuleChanges(*before.output, *after.output, input.get(), report);
  const EffectsByFunction effects;
  const RunRecord record{*input, input, after.ran, effects};
  std::vector<ComparedFunction> compared = comparer.compare(&record, wanted, report.functions);
  const auto placeInInput = [&](auto &entry) {
    if (const Function *written = input->function(entry.id))
      entry.line = input->rangeOf(written->op)->line;
  };
  llvm::for_each(report.inventory, placeInInput);
  llvm::for_each(report.functions, placeInInput);
  return compared;
}

std::vector<ComparedFunction> compareStep(const FileVersion *input, const StepResults::AppliedStep &applied,
                                          const SiteFilter &filter, const Wanted &wanted,
                                          std::vector<FunctionReport> &reports) {
  std::optional<RunRecord> record;
  if (input)
    record.emplace(*input, applied.input, applied.alone, applied.effects);
  return Comparer(applied.input, applied.output, admittedPairs(*applied.input, *applied.output, filter),
                  applied.isReprinted ? Sameness::OfIr : Sameness::OfText)
      .compare(input ? &*record : nullptr,
               {.graphs = wanted.graphs,
                .cost = wanted.cost,
                .check = wanted.check,
                .baselines = wanted.baselines,
                .callers = !input},
               reports);
}

std::vector<ComparedFunction> compareFiles(const FileVersionPtr &before, const FileVersionPtr &after,
                                           const std::optional<std::string> &only, const Wanted &wanted,
                                           Report &report) {
  std::vector<FunctionPair> pairs = pairFiles(*before, *after);
  std::erase_if(pairs, [&](const FunctionPair &pair) {
    return only && !isNamed(*(pair.before ? pair.before : pair.after), *only);
  });
  for (const FunctionPair &pair : pairs)
    if (!pair.before || !pair.after)
      report.diagnostics.push_back(pair.before ? explainAbsence(*pair.before, *before, *after)
                                               : explainAbsence(*pair.after, *after, *before));
  if (!only)
    reportModuleChanges(*before, *after, /*input=*/nullptr, report);
  const Comparer comparer(before, after, std::move(pairs), Sameness::OfIr);
  report.inventory = comparer.inventory();
  return comparer.compare(nullptr, wanted, report.functions);
}

std::vector<ComparedFunction> profile(const FileVersionPtr &input, const SiteFilter &filter, Report &report) {
  std::vector<ComparedFunction> profiled;
  for (const Function &function : input->functions()) {
    if (!filter.admits(function.id))
      continue;
    FunctionVersion version{input, &function};
    version.layering = std::make_shared<analysis::Layering>(analysis::layersOf(version.text()));
    const analysis::Matching itself = analysis::matchOps(version.text(), version.text());
    profiled.push_back({.before = version, .after = version, .matchings = {{itself, version.layering}}});
    report.functions.push_back(
        {.name = function.name,
         .id = function.id,
         .line = input->rangeOf(function.op)->line,
         .edited = false,
         .isModel = version.layering->isModel(),
         .profiled = true,
         .before = {{.layers = version.layering->layers}, analysis::countOps(version.text())},
         .comparisons = {analysis::summarize(itself, /*wholeText=*/true)}});
  }
  for (auto [function, own] : llvm::zip_equal(profiled, report.functions))
    function.report = &own;
  return profiled;
}

} // namespace loupe::engine

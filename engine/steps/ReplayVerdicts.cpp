#include "engine/steps/ReplayVerdicts.h"

#include "analysis/lowering/Extract.h"
#include "engine/steps/HiddenValues.h"

namespace loupe::engine {
namespace {

/// Why the two sides may differ though no pass is wrong, as a clause.
std::optional<std::string> findGap(ComparedFunction subject, const Doubts &doubts,
                                   const CheckContext &context) {
  for (const FunctionVersion *version : {&subject.before, &subject.after})
    for (mlir::Operation *symbol : analysis::symbolsUsedBy({version->function->op}))
      if (const auto found = doubts.find(symbolOf(symbol).str()); found != doubts.end())
        return found->second;
  if (const std::optional<std::string> name = findFoldedHiddenValue(subject.before, subject.after))
    return "a pass may have used what " + *name + " holds, which the log does not show";

  const UniformElidedConstants uniform(subject.before, subject.after);
  if (!uniform.hasNamesakes)
    return std::nullopt;
  FunctionReport report = *subject.report;
  subject.report = &report;
  checkResults(subject, {}, {context.request, context.core});
  if (report.check.disagrees())
    return std::nullopt;
  return "the log does not say which elided constant became which";
}

/// What the steps so far have shown of one function.
struct History {
  FunctionVersion first;
  std::optional<std::string> gap;
  std::optional<Check> firstFault;
};

} // namespace

void dropUnfoundedDifferences(llvm::MutableArrayRef<ComparedFunction> subjects, const Replay &replay,
                              llvm::MutableArrayRef<std::vector<ComparedFunction>> steps,
                              const CheckContext &context) {
  std::map<FunctionId, History> histories;
  std::map<int, Doubts> doubtsByPart;
  for (auto [applied, functions] : llvm::zip_equal(replay.results.applied, steps)) {
    const Doubts &own = replay.doubts.at(applied.step.number);
    llvm::DenseMap<mlir::Operation *, std::string> gaps;
    for (const ComparedFunction &function : functions) {
      Doubts &soFar = doubtsByPart[function.report->id.part];
      soFar.insert(own.begin(), own.end());
      ComparedFunction compared = {
          .before = function.before, .after = function.after, .report = function.report};
      const History &history = histories.try_emplace(function.report->id, function.before).first->second;
      const bool isBridged = function.report->check.find(Caveat::Kind::AgainstEarlierStep);
      if (isBridged)
        compared.before = history.first;
      if (const auto gap = function.report->check.disagrees()
                               ? findGap(compared, isBridged ? soFar : own, context)
                               : std::nullopt)
        // A private function is judged by its callers.
        for (mlir::Operation *symbol : analysis::symbolsUsedBy({function.before.function->op}))
          if (symbol == function.before.function->op ||
              mlir::SymbolTable::getSymbolVisibility(symbol) == mlir::SymbolTable::Visibility::Private)
            gaps[symbol] = *gap;
    }
    for (const ComparedFunction &function : functions) {
      Check &check = function.report->check;
      History &history = histories.at(function.report->id);
      if (const auto gap = gaps.find(function.before.function->op); check.disagrees() && gap != gaps.end()) {
        check = {.cause = gap->second};
        history.gap = history.gap.value_or("at " + applied.step.spec + ", " + gap->second);
      } else if (check.verdict == Verdict::Different && !history.firstFault) {
        Check &fault = history.firstFault.emplace(check);
        // Its lines are of the step's own input.
        fault.line.reset();
        fault.op.reset();
        if (!check.find(Caveat::Kind::AgainstEarlierStep)) {
          fault.step = applied.step.spec;
          fault.stepNumber = applied.step.number;
        }
      }
    }
  }
  for (const ComparedFunction &subject : subjects) {
    Check &check = subject.report->check;
    const History &history = histories[subject.report->id];
    if (history.gap)
      check = history.firstFault.value_or(Check{.cause = *history.gap});
    else if (const auto gap = check.disagrees() && !history.firstFault
                                  ? findGap(subject, doubtsByPart[subject.report->id.part], context)
                                  : std::nullopt)
      check = {.cause = *gap};
  }
}

} // namespace loupe::engine

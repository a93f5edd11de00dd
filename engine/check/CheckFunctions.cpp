#include "engine/check/CheckFunctions.h"

#include "analysis/check/CheckSame.h"
#include "analysis/layers/Probes.h"
#include "analysis/lowering/Extract.h"
#include "analysis/lowering/Lowering.h"
#include "engine/PackedJob.h"
#include "engine/check/CheckSlices.h"
#include "report/CommandLine.h"
#include "support/process/SharedFlag.h"
#include "support/text/Numbers.h"

#include <deque>

namespace loupe::engine {
namespace {

using namespace mlir;

bool isPrivate(const Function &function) { return FunctionOpInterface(function.op).isPrivate(); }

void blame(Check &check, const Step &step) {
  check.step = step.spec;
  check.stepNumber = step.number;
}

void noteOpenDifference(Check &check, bool isOpen) {
  if (isOpen && check.verdict == Verdict::Unchecked && !std::exchange(check.sawDifference, true))
    check.detail = "the sides disagree, and " + check.detail;
}

class Checker {
public:
  Checker(const StepResults &results, const Request &request, const Core &core)
      : results(results), request(request), core(core) {}

  void startAll(MutableArrayRef<ComparedFunction> subjects) {
    for (ComparedFunction &subject : subjects)
      start(subject.before, subject.after, settingsFor(subject), subject.report->check);
  }

  /// After `startAll`.
  void conclude(MutableArrayRef<ComparedFunction> subjects) {
    finishJobs();
    for (ComparedFunction &subject : subjects)
      if (subject.report->check.isUnrunnable && subject.report->changedUses.empty())
        startAlone(subject.before, subject.after, settingsFor(subject), subject.report->check);
    finishJobs();
    for (ComparedFunction &subject : subjects)
      if (subject.report->check.verdict != Verdict::Same && isPrivate(*subject.before.function) &&
          (hasForeignChanges() || !subject.report->check.disagrees()))
        judgeByCallers(subject, subjects);
    for (ComparedFunction &subject : subjects) {
      Check &check = subject.report->check;
      if (check.verdict == Verdict::Same && subject.tolerance > 0)
        check.detail += blindSpot();
      if (check.verdict != Verdict::Different)
        continue;
      check.command = check.run ? commandToRepeat(request, *check.run) : "";
      blameStep(subject);
      if (!check.line)
        blameLayer(subject);
      else if (const Layer *layer = layerAround(subject.report->before.layers, *check.line))
        check.line = layer->line;
      for (const Layer &layer : subject.report->before.layers)
        if (layer.line == check.line)
          check.layer = layer.label;
    }
  }

  /// Where a step of a replay can't be checked by itself, its output is set against the last version that is
  /// known to be good.
  void bridgeGaps(ArrayRef<ComparedFunction *> steps) {
    const FunctionVersion *good = &steps.front()->before;
    std::deque<std::pair<Check *, Check>> bridged;
    for (ComparedFunction *step : steps) {
      Check &check = step->report->check;
      if (check.verdict == Verdict::Unchecked && good->document != step->before.document)
        start(*good, step->after, settingsFor(*step), bridged.emplace_back(&check, Check()).second);
      // Only a `func.func` says what its arguments are.
      if (check.verdict != Verdict::Unchecked && isa<func::FuncOp>(*step->after.function->op))
        good = &step->after;
      else if (check.verdict != Verdict::Unchecked && isa<func::FuncOp>(*step->before.function->op))
        good = &step->before;
      if (check.verdict == Verdict::Different)
        break;
    }
    finishJobs();
    for (auto &[own, verdict] : bridged)
      if (verdict.verdict != Verdict::Unchecked) {
        *own = std::move(verdict);
        own->detail += "; against an earlier step's output";
      }
  }

private:
  static const Layer *layerAround(ArrayRef<Layer> layers, int line) {
    const Layer *found = llvm::find_if(
        layers, [&](const Layer &it) { return it.range.line <= line && line <= it.range.endLine; });
    return found == layers.end() ? nullptr : found;
  }

  /// Leaves `result` as it is unless that gives a verdict.
  void startAlone(const FunctionVersion &before, const FunctionVersion &after,
                  analysis::CheckSettings settings, Check &result) {
    settings.hasOpenDifference = makeSharedFlag();
    jobs.push_back(packedJob<Check>(
        "the check", limits::checkTime, [=] { return checkAlone(before, after, settings); },
        [&result, settings](llvm::Expected<Check> answer) {
          std::optional<Check> check = llvm::expectedToOptional(std::move(answer));
          if (!check || check->verdict == Verdict::Unchecked) {
            noteOpenDifference(result, *settings.hasOpenDifference);
            return;
          }
          check->detail += "; what changed was run alone, as " + result.detail;
          result = std::move(*check);
        }));
  }

  analysis::CheckSettings settingsFor(const ComparedFunction &subject) const {
    return {request.tolerance.value_or(subject.tolerance),
            request.tolerance.has_value(),
            subject.mayRound || (request.fastMath && subject.tolerance > 0),
            request.arguments,
            core.vectorBits,
            request.onlyRun};
  }

  /// `adjust` may change both functions first.
  void start(const FunctionVersion &before, const FunctionVersion &after, analysis::CheckSettings settings,
             Check &result, const std::function<void()> &adjust = {}) {
    settings.hasOpenDifference = makeSharedFlag();
    jobs.push_back(packedJob<Check>(
        "the check", limits::checkTime,
        [=]() -> llvm::Expected<Check> {
          if (adjust)
            adjust();
          return analysis::checkSame(prepareToCompile(before), prepareToCompile(after), settings);
        },
        [&result, settings](llvm::Expected<Check> check) {
          result = check ? *check : Check{Verdict::Unchecked, llvm::toString(check.takeError())};
          noteOpenDifference(result, *settings.hasOpenDifference);
        }));
  }

  void finishJobs() { runInChildren(std::exchange(jobs, {})); }

  /// A pass may rely on what all the callers of a private function give it. Our own transforms never do.
  void judgeByCallers(ComparedFunction &subject, ArrayRef<ComparedFunction> subjects) {
    std::vector<std::string> names;
    std::deque<Check> verdicts;
    for (const Function &caller : subject.before.document->functions()) {
      const Function *twin = subject.after.document->function(caller.id);
      if (isPrivate(caller) || !twin ||
          !llvm::is_contained(analysis::symbolsUsedBy({caller.op}), subject.before.function->op))
        continue;
      names.push_back("@" + caller.name);
      const auto *known =
          llvm::find_if(subjects, [&](const ComparedFunction &it) { return it.before.function == &caller; });
      if (known != subjects.end())
        verdicts.push_back(known->report->check);
      else
        start({subject.before.document, &caller}, {subject.after.document, twin}, settingsFor(subject),
              verdicts.emplace_back());
    }
    finishJobs();
    const auto count = [&](Verdict verdict) {
      return std::ranges::count(verdicts, verdict, &Check::verdict);
    };
    if (verdicts.empty() || count(Verdict::Different) > 0)
      return;
    Check &check = subject.report->check;
    const std::string alone =
        check.verdict == Verdict::Different ? "; on other inputs it differs: " + check.detail : "";
    if (count(Verdict::Unchecked) == 0)
      check = {Verdict::Same, "it is private, and the same as " + llvm::join(names, ", ") +
                                  (names.size() > 1 ? " use it" : " uses it") + alone};
    else if (!alone.empty())
      check = {.detail = "it is private, and a caller of it can't be checked" + alone, .sawDifference = true};
  }

  bool hasForeignChanges() const {
    return results.applied.empty() || llvm::any_of(results.applied, [](const StepResults::AppliedStep &it) {
             return it.step.kind != StepKind::Transform;
           });
  }

  std::string blindSpot() const {
    for (const StepResults::AppliedStep &applied : results.applied)
      if (const StringRef pass = bareNameOf(applied.step.spec);
          applied.step.kind == StepKind::Passes && !applied.isReprinted && analysis::isPartOfLowering(pass))
        return "; the check lowers both sides with " + pass.str() +
               " too, so it can't see a fault in that pass";
    return "";
  }

  /// Each step's output is set against the input, as a step may break what only a later one shows.
  void blameStep(const ComparedFunction &subject) {
    if (results.applied.empty())
      return;
    std::deque<Check> verdicts(results.applied.size() - 1);
    for (auto [applied, verdict] : llvm::zip(results.applied, verdicts))
      if (const Function *function = applied.output->function(subject.report->id))
        start(subject.before, {applied.output, function}, settingsFor(subject), verdict);
    finishJobs();
    for (auto [applied, verdict] : llvm::zip(results.applied, verdicts))
      if (const Function *function = applied.output->function(subject.report->id);
          function && verdict.isUnrunnable)
        startAlone(subject.before, {applied.output, function}, settingsFor(subject), verdict);
    finishJobs();
    const size_t first = std::ranges::find(verdicts, Verdict::Different, &Check::verdict) - verdicts.begin();
    // Past a version that can't be run, any of the steps since the last good one may be at fault.
    if (first == 0 || verdicts[first - 1].verdict == Verdict::Same)
      blame(subject.report->check, results.applied[first].step);
  }

  void blameLayer(const ComparedFunction &subject) {
    Check &check = subject.report->check;
    const analysis::Probes probes(*subject.before.layering, *subject.after.layering,
                                  !subject.report->changedUses.empty());
    check.line = probes.onlySuspect();
    if (check.line || !probes.canProbe())
      return;
    analysis::CheckSettings settings = settingsFor(subject);
    settings.onlyRun = check.run;
    Check probed;
    start(subject.before, subject.after, settings, probed, [&] { probes.addToResults(); });
    finishJobs();
    if (probed.verdict == Verdict::Different)
      check.line = probes.suspectFor(probed.result);
  }

  const StepResults &results;
  const Request &request;
  const Core &core;
  std::vector<ChildJob> jobs;
};

/// The verdict on all the steps that one function went through.
void sumUp(Check &whole, ArrayRef<std::pair<const Step *, const Check *>> steps) {
  const auto has = [](Verdict verdict) {
    return [=](const auto &it) { return it.second->verdict == verdict; };
  };
  if (const auto *wrong = llvm::find_if(steps, has(Verdict::Different)); wrong != steps.end()) {
    whole = *wrong->second;
    // That line is of the step's own input.
    whole.line.reset();
    if (wrong == steps.begin() || wrong[-1].second->verdict == Verdict::Same)
      blame(whole, *wrong->first);
    return;
  }
  if (whole.verdict != Verdict::Unchecked || whole.sawDifference)
    return;
  const int64_t same = llvm::count_if(steps, has(Verdict::Same));
  if (const auto *gap = llvm::find_if(steps, has(Verdict::Unchecked)); gap == steps.end())
    whole = {Verdict::Same, "each of " + counted(same, "step") + " keeps them"};
  else if (same > 0)
    whole.detail = withCommas(same) + " of " + counted(std::ssize(steps), "step") +
                   " keep the results, and " + gap->first->spec +
                   " is the first that can't be checked: " + gap->second->detail;
}

} // namespace

void checkResults(MutableArrayRef<ComparedFunction> subjects, const StepResults &results,
                  const Request &request, const Core &core) {
  Checker checker(results, request, core);
  checker.startAll(subjects);
  checker.conclude(subjects);
}

void checkReplay(MutableArrayRef<ComparedFunction> subjects, const StepResults &results,
                 MutableArrayRef<std::vector<ComparedFunction>> steps, const Request &request,
                 const Core &core) {
  const StepResults none;
  Checker checker(none, request, core);
  checker.startAll(subjects);
  for (std::vector<ComparedFunction> &step : steps)
    checker.startAll(step);
  checker.conclude(subjects);
  std::map<FunctionId, std::vector<ComparedFunction *>> histories;
  std::map<FunctionId, std::vector<std::pair<const Step *, const Check *>>> verdicts;
  for (auto [applied, step] : llvm::zip_equal(results.applied, steps)) {
    checker.conclude(step);
    for (ComparedFunction &function : step) {
      histories[function.report->id].push_back(&function);
      verdicts[function.report->id].emplace_back(&applied.step, &function.report->check);
    }
  }
  for (const auto &[id, history] : histories)
    checker.bridgeGaps(history);
  for (const ComparedFunction &subject : subjects)
    if (const auto found = verdicts.find(subject.report->id); found != verdicts.end())
      sumUp(subject.report->check, found->second);
}

} // namespace loupe::engine

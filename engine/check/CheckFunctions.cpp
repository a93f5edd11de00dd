#include "engine/check/CheckFunctions.h"

#include "analysis/lowering/Extract.h"
#include "analysis/lowering/Lowering.h"
#include "engine/check/FindDifferingOp.h"
#include "report/CommandLine.h"
#include "support/text/Numbers.h"

#include <deque>

namespace loupe::engine {
namespace {

using namespace mlir;
using AppliedSteps = SmallVector<const StepResults::AppliedStep *>;

bool isPrivate(const Function &function) { return FunctionOpInterface(function.op).isPrivate(); }
bool isTransform(const StepResults::AppliedStep *it) { return it->step.kind == StepKind::Transform; }

bool usesChanged(const ComparedFunction &subject) {
  return llvm::any_of(subject.report->changedUses, [](const ChangedUse &it) {
    return it.kind == UseKind::Callee || it.kind == UseKind::Global;
  });
}

/// The steps that changed the function, or that may have changed what it uses.
AppliedSteps stepsOf(const ComparedFunction &subject, ArrayRef<StepResults::AppliedStep> applied) {
  return llvm::filter_to_vector(llvm::make_pointer_range(applied), [&](const StepResults::AppliedStep *it) {
    return usesChanged(subject) || llvm::any_of(it->step.rewrites, [&](const Rewrite &rewrite) {
             return rewrite.functionId == subject.report->id;
           });
  });
}

void blame(Check &check, const Step &step) {
  check.step = step.spec;
  check.stepNumber = step.number;
}

/// A fault in a pass of our own lowering spoils both sides alike. Another build's pass may or may not have
/// it.
void noteSharedLowering(Check &check, const AppliedSteps &steps, bool isOtherBuild) {
  const AppliedSteps shared = llvm::filter_to_vector(steps, [](const StepResults::AppliedStep *it) {
    return it->step.kind == StepKind::Passes && analysis::isPartOfLowering(bareNameOf(it->step.spec));
  });
  if (check.verdict != Verdict::Same || shared.empty())
    return;
  check.add({Caveat::Kind::SharedLowering, std::ssize(shared), bareNameOf(shared.front()->step.spec).str()});
  if (shared.size() == steps.size() && !isOtherBuild) {
    check.verdict = Verdict::Unchecked;
    check.cause = "only passes of the check's own lowering changed it";
  }
}

/// Consecutive steps with one contract, from the first's input to the last's output.
struct StepRange : VersionPair {
  AppliedSteps steps;
};

class Checker {
public:
  /// Nothing is known of a change that has no steps.
  Checker(const CheckContext &context, ArrayRef<StepResults::AppliedStep> applied)
      : context(context), applied(applied) {}

  /// Gives each subject its verdict. A subject's callers are in its own list.
  void check(ArrayRef<MutableArrayRef<ComparedFunction>> lists) {
    for (const MutableArrayRef<ComparedFunction> subjects : lists)
      for (ComparedFunction &subject : subjects)
        ranges[&subject] = splitByContract(subject);
    checkQueued(context.progress);
    // A version in between may not be runnable where the last one is.
    for (auto &[subject, own] : ranges)
      if (own.size() > 1 && merged(own).verdict == Verdict::Unchecked && !merged(own).sawDifference)
        own = {&enqueue(subject->before, subject->after, *subject, stepsOf(*subject, applied))};
    checkQueued(context.progress);
    for (auto &[subject, own] : ranges)
      subject->report->check = merged(own);
    for (const MutableArrayRef<ComparedFunction> subjects : lists)
      for (ComparedFunction &subject : subjects)
        if (subject.report->check.verdict != Verdict::Same && isPrivate(*subject.before.function))
          judgeByCallers(subject, subjects);
    for (auto &[subject, own] : ranges)
      if (subject->report->check.verdict == Verdict::Different)
        findCause(*subject, **llvm::find_if(
                                own, [](StepRange *it) { return it->check.verdict == Verdict::Different; }));
  }

  /// Where a step of a replay can't be checked by itself, its output is set against the last version that is
  /// known to be good.
  void bridgeGaps(ArrayRef<ComparedFunction *> steps) {
    const FunctionVersion *good = &steps.front()->before;
    std::vector<std::pair<Check *, const Check *>> bridged;
    for (ComparedFunction *step : steps) {
      Check &check = step->report->check;
      if (check.verdict == Verdict::Unchecked && good->document != step->before.document)
        bridged.emplace_back(&check, &enqueue(*good, step->after, *step, {}).check);
      // Only a `func.func` says what its arguments are.
      if (check.verdict != Verdict::Unchecked && isa<func::FuncOp>(*step->after.function->op))
        good = &step->after;
      else if (check.verdict != Verdict::Unchecked && isa<func::FuncOp>(*step->before.function->op))
        good = &step->before;
      if (check.verdict == Verdict::Different)
        break;
    }
    checkQueued();
    for (const auto &[own, verdict] : bridged)
      if (verdict->verdict != Verdict::Unchecked)
        (*own = *verdict).add({Caveat::Kind::AgainstEarlierStep});
  }

private:
  FloatContract foreignContract() const {
    return context.request.fastMath ? FloatContract::Approximates : FloatContract::Reorders;
  }

  FloatContract contractOf(const StepResults::AppliedStep *step) const {
    return isTransform(step) ? step->alone.steps.front().invocation.transform->contract : foreignContract();
  }

  StepRange &enqueue(const FunctionVersion &before, const FunctionVersion &after,
                     const ComparedFunction &subject, const AppliedSteps &steps) {
    const Request &request = context.request;
    analysis::CheckSettings settings{.contract = steps.empty() ? foreignContract() : FloatContract::Exact,
                                     .tolerance = request.tolerance,
                                     .arguments = request.arguments,
                                     .vectorBits = context.core.vectorBits,
                                     .onlyRun = request.onlyRun,
                                     .savesInputs = request.wanted.failingInputs};
    for (const StepResults::AppliedStep *step : steps) {
      settings.contract = std::max(settings.contract, contractOf(step));
      settings.isKnownToRound |= isTransform(step) && contractOf(step) != FloatContract::Exact;
    }
    if (request.tolerance)
      settings.contract = request.tolerance == 0 ? FloatContract::Exact
                                                 : std::max(settings.contract, FloatContract::Reorders);
    const bool keepsLayers = !steps.empty() && llvm::all_of(steps, isTransform);
    queued.push_back(
        &all.emplace_back(StepRange{{before,
                                     after,
                                     settings,
                                     keepsLayers,
                                     {before, after, /*mayMerge=*/!keepsLayers && request.verb != Verb::Diff},
                                     usesChanged(subject)},
                                    steps}));
    return all.back();
  }

  void checkQueued(CheckProgress progress = nullptr) { checkVersions(std::exchange(queued, {}), progress); }

  /// So a contract covers only what its own steps changed.
  std::vector<StepRange *> splitByContract(const ComparedFunction &subject) {
    const AppliedSteps steps = stepsOf(subject, applied);
    const bool canSplit = !usesChanged(subject) && !context.request.tolerance;
    std::vector<StepRange *> own;
    FunctionVersion start = subject.before;
    AppliedSteps current;
    for (const StepResults::AppliedStep *step : steps) {
      if (const Function *function = step->input->function(subject.report->id);
          canSplit && function && !current.empty() &&
          (contractOf(step) != contractOf(current.back()) ||
           isTransform(step) != isTransform(current.back()))) {
        own.push_back(&enqueue(start, {step->input, function}, subject, std::exchange(current, {})));
        start = own.back()->after;
      }
      current.push_back(step);
    }
    own.push_back(&enqueue(start, subject.after, subject, current));
    return own;
  }

  static Check merged(ArrayRef<StepRange *> parts) {
    Check check = parts.front()->check;
    for (const StepRange *part : parts.drop_front())
      check.merge(part->check);
    return check;
  }

  /// A pass may rely on what all the callers of a private function give it. Our own transforms never do.
  void judgeByCallers(ComparedFunction &subject, ArrayRef<ComparedFunction> subjects) {
    Check &check = subject.report->check;
    if (check.disagrees() && !applied.empty() && llvm::all_of(llvm::make_pointer_range(applied), isTransform))
      return;
    std::vector<std::string> names;
    std::vector<const Check *> verdicts;
    for (const Function &caller : subject.before.document->functions()) {
      const Function *twin = subject.after.document->function(caller.id);
      if (isPrivate(caller) || !twin ||
          !llvm::is_contained(analysis::symbolsUsedBy({caller.op}), subject.before.function->op))
        continue;
      names.push_back("@" + caller.name);
      const auto *known =
          llvm::find_if(subjects, [&](const ComparedFunction &it) { return it.before.function == &caller; });
      if (known != subjects.end()) {
        verdicts.push_back(&known->report->check);
        continue;
      }
      StepRange &range = enqueue({subject.before.document, &caller}, {subject.after.document, twin}, subject,
                                 llvm::to_vector(llvm::make_pointer_range(applied)));
      range.usesChanged = true;
      verdicts.push_back(&range.check);
    }
    checkQueued();
    Check callers{Verdict::Same, ""};
    for (const Check *verdict : verdicts)
      callers.merge(*verdict);
    if (verdicts.empty() || callers.verdict == Verdict::Different)
      return;
    const bool isCalled =
        llvm::any_of(verdicts, [](const Check *it) { return !it->find(Caveat::Kind::UnreachedCall); });
    if (callers.verdict == Verdict::Same && isCalled) {
      callers.add({Caveat::Kind::JudgedByCallers, std::ssize(names), llvm::join(names, ", ")});
      if (check.disagrees())
        callers.add({Caveat::Kind::DiffersAlone, 1, check.cause});
      check = callers;
    } else if (check.verdict == Verdict::Different) {
      check = {.cause = std::string("it is private, and ") +
                        (callers.verdict == Verdict::Same ? "no run of its callers reached it"
                                                          : "a caller of it can't be checked") +
                        "; by itself it differs: " + check.cause,
               .sawDifference = true};
    }
  }

  /// Each step's output is set against the range's input, as a step may break what only a later one shows.
  /// Null if a version that can't be run leaves it open.
  StepRange *firstAtFault(const ComparedFunction &subject, StepRange &range) {
    std::vector<StepRange *> prefixes;
    for (size_t count = 1; count < range.steps.size(); ++count)
      if (const FileVersionPtr &output = range.steps[count - 1]->output; output->function(subject.report->id))
        prefixes.push_back(&enqueue(range.before, {output, output->function(subject.report->id)}, subject,
                                    AppliedSteps(ArrayRef(range.steps).take_front(count))));
    checkQueued();
    prefixes.push_back(&range);
    const auto first =
        llvm::find_if(prefixes, [](StepRange *it) { return it->check.verdict == Verdict::Different; });
    return first == prefixes.begin() || first[-1]->check.verdict == Verdict::Same ? *first : nullptr;
  }

  /// Null unless it differs by itself. It has fewer changed ops than the range, so the right one is found.
  const StepRange *lastStepAlone(const ComparedFunction &subject, const StepRange &range) {
    const StepResults::AppliedStep *step = range.steps.back();
    const Function *input = step->input->function(subject.report->id);
    // Without origins, its ops could not be found in the text as written.
    if (range.steps.size() == 1 || !input || !step->input->originOf(input->op))
      return nullptr;
    const StepRange &last = enqueue({step->input, input}, range.after, subject, {step});
    checkQueued();
    return last.check.verdict == Verdict::Different ? &last : nullptr;
  }

  void findCause(const ComparedFunction &subject, StepRange &whole) {
    Check &check = subject.report->check;
    check.command = check.run ? commandToRepeat(context.request, *check.run) : "";
    const StepRange *faulty = whole.steps.empty() ? nullptr : firstAtFault(subject, whole);
    if (faulty)
      blame(check, faulty->steps.back()->step);
    const StepRange *alone = faulty ? lastStepAlone(subject, *faulty) : nullptr;
    const StepRange &range = alone ? *alone : faulty ? *faulty : whole;

    // An op of a version in between is found in the subject's own by its origin.
    const auto rangeIn = [](const FunctionVersion &shown, const FunctionVersion &own, Operation *op) {
      std::optional<Range> found =
          op && shown.document == own.document ? own.document->rangeOf(op) : std::nullopt;
      if (const std::optional<int64_t> origin = op && !found ? own.document->originOf(op) : std::nullopt)
        shown.function->op->walk<WalkOrder::PreOrder>([&](Operation *it) {
          if (!found && shown.document->originOf(it) == origin && !analysis::isSupport(it))
            found = shown.document->rangeOf(it);
        });
      return found ? std::optional(found->line) : std::nullopt;
    };
    const BlamedOp blamed = findDifferingOp(range);
    const auto [was, is] = blamed.sides;
    if (was || is)
      check.op = {(was ? range.before : range.after).document->spellingOf(was ? was : is).str(),
                  rangeIn(subject.before, range.before, was), rangeIn(subject.after, range.after, is),
                  blamed.suspected};

    const auto holderOf = [](const SideReport &side, std::optional<int> line) -> const Layer * {
      const auto found = llvm::find_if(side.layers, [&](const Layer &it) {
        return line && it.range.line <= line && line <= it.range.endLine;
      });
      return found == side.layers.end() ? nullptr : &*found;
    };
    const FunctionReport &report = *subject.report;
    const Layer *layer = check.op ? holderOf(report.before, check.op->line) : nullptr;
    if (!layer && range.differingSlice)
      layer = holderOf(report.before, rangeIn(subject.before, range.before, range.differingSlice->subject));
    if (!layer && check.op)
      layer = holderOf(report.after, check.op->afterLine);
    if (!layer && llvm::count_if(report.after.layers, std::mem_fn(&Layer::changed)) == 1)
      layer = &*llvm::find_if(report.after.layers, std::mem_fn(&Layer::changed));
    if (layer) {
      check.line = layer->line;
      check.layer = layer->label;
    }
  }

  const CheckContext &context;
  ArrayRef<StepResults::AppliedStep> applied;
  std::deque<StepRange> all;
  std::vector<VersionPair *> queued;
  llvm::MapVector<ComparedFunction *, std::vector<StepRange *>> ranges;
};

/// The verdict on all the steps that one function went through.
void sumUp(Check &whole, ArrayRef<std::pair<const Step *, const Check *>> steps) {
  const auto has = [](Verdict verdict) {
    return [=](const auto &it) { return it.second->verdict == verdict; };
  };
  if (const auto *wrong = llvm::find_if(steps, has(Verdict::Different)); wrong != steps.end()) {
    whole = *wrong->second;
    // Its lines are of the step's own input.
    whole.line.reset();
    whole.op.reset();
    if (wrong == steps.begin() || wrong[-1].second->verdict == Verdict::Same)
      blame(whole, *wrong->first);
    return;
  }
  if (whole.verdict != Verdict::Unchecked || whole.sawDifference)
    return;
  const int64_t same = llvm::count_if(steps, has(Verdict::Same));
  if (const auto *gap = llvm::find_if(steps, has(Verdict::Unchecked)); gap == steps.end()) {
    whole = {Verdict::Same, "", {{Caveat::Kind::StepByStep, same}}};
    for (const auto &[step, check] : steps)
      whole.merge(*check);
    whole.layers = whole.distinctLayers = 0;
  } else if (same > 0) {
    whole.cause = withCommas(same) + " of " + counted(std::ssize(steps), "step") + " keep the results, and " +
                  gap->first->spec + " is the first that can't be checked: " + gap->second->cause;
  }
}

} // namespace

void checkResults(MutableArrayRef<ComparedFunction> subjects, const StepResults &results,
                  const CheckContext &context) {
  Checker(context, results.applied).check(subjects);
  for (ComparedFunction &subject : subjects)
    noteSharedLowering(subject.report->check, stepsOf(subject, results.applied), results.isReprinted());
}

void checkReplay(MutableArrayRef<ComparedFunction> subjects, const StepResults &results,
                 MutableArrayRef<std::vector<ComparedFunction>> steps, const CheckContext &context) {
  Checker checker(context, {});
  SmallVector<MutableArrayRef<ComparedFunction>> lists(steps.begin(), steps.end());
  lists.push_back(subjects);
  checker.check(lists);
  std::map<FunctionId, std::vector<ComparedFunction *>> histories;
  std::map<FunctionId, std::vector<std::pair<const Step *, const Check *>>> verdicts;
  for (auto [applied, step] : llvm::zip_equal(results.applied, steps))
    for (ComparedFunction &function : step) {
      histories[function.report->id].push_back(&function);
      verdicts[function.report->id].emplace_back(&applied.step, &function.report->check);
    }
  for (const auto &[id, history] : histories)
    checker.bridgeGaps(history);
  for (ComparedFunction &subject : subjects) {
    if (const auto found = verdicts.find(subject.report->id); found != verdicts.end())
      sumUp(subject.report->check, found->second);
    noteSharedLowering(subject.report->check, stepsOf(subject, results.applied), /*isOtherBuild=*/false);
  }
  for (auto [applied, step] : llvm::zip_equal(results.applied, steps))
    for (ComparedFunction &function : step)
      noteSharedLowering(function.report->check, {&applied}, /*isOtherBuild=*/false);
}

} // namespace loupe::engine

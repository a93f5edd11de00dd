// Runs transforms and passes in turn, each on the text that the one before left.
#pragma once

#include "engine/steps/Sites.h"
#include "engine/steps/ToolPass.h"

namespace loupe::engine {

struct SiteChoice {
  StepOptions options;
  /// With either of these, the step leaves the site alone.
  passes::Refusal refusal;
  std::optional<Loss> loss;
  std::optional<CycleChange> cycles;
  bool needsFastMath = false;
  std::optional<int64_t> cyclesWithFoldedWeights;
  /// See `passes::Purpose::Advice`.
  bool isAdvice = false;
};

/// A transform with its options settled, one pass, or a schedule.
struct PlannedStep {
  StepSpec spec;
  /// Has no transform for a pass.
  passes::Invocation invocation;
  SiteFilter filter;
  int number = 1;
  /// Adjacent steps that agree in this are one phase of one `bestStep`: at most one of them rewrites a site.
  std::optional<std::pair<int, passes::Phase>> alternatives;
  /// The transform approximates and `--fast-math` is off, so it is estimated but never applied.
  bool lacksFastMath = false;
  /// The key is the site's origin. The map is unset until the run reaches this step.
  std::optional<std::map<int64_t, SiteChoice>> choices;
  /// Without a tool, our own MLIR runs the pass or the schedule.
  ToolPass pass;
  FileVersionPtr schedule;
};

struct StepList {
  std::vector<PlannedStep> steps;
  /// The parts that passes leave alone, as one of them fails there.
  std::set<int> failedParts;
  bool isolateCrashes = false;

  std::vector<passes::Invocation> invocations() const {
    std::vector<passes::Invocation> all;
    for (const PlannedStep &step : steps)
      if (step.spec.kind == StepKind::Transform)
        all.push_back(step.invocation);
    return all;
  }
};

struct Effects {
  std::map<std::string, passes::Outcome::Count> metrics;
  /// The origins of the sites that each transform rewrote.
  std::map<const passes::Transform *, std::set<int64_t>> sites;
  /// The subset of `sites` to which the transform's baselines apply.
  std::map<const passes::Transform *, std::set<int64_t>> withBaseline;
  /// The first reason that each transform gave for leaving a site alone.
  std::map<const passes::Transform *, std::string> refusals;
};
using EffectsByFunction = std::map<FunctionId, Effects>;

struct StepResults {
  struct AppliedStep {
    Step step;
    /// Holds just this step, so that it can be run again.
    StepList alone;
    FileVersionPtr input;
    FileVersionPtr output;
    EffectsByFunction effects;
    /// The output was printed by another program, and is not an edit of the input.
    bool isReprinted = false;
  };

  bool isReprinted() const { return llvm::any_of(applied, std::mem_fn(&AppliedStep::isReprinted)); }

  /// As they ran: with each `StepSpec::site` turned into a filter, and with the parts that failed.
  StepList ran;
  FileVersionPtr output;
  /// These edits turn the starting text into `output`.
  std::vector<Edit> edits;
  std::vector<Site> sites;
  std::vector<AppliedStep> applied;
  std::vector<Step> idleSteps;
  EffectsByFunction effects;
  /// The functions that no step can concern. Later versions may lack them.
  std::set<FunctionId> unaffected;
  /// By part, why a pass failed there.
  std::map<int, Diagnostic> failures;
};

/// Returns the leading steps that are alternatives to each other. Usually that is just the first.
llvm::MutableArrayRef<PlannedStep> firstAlternativesOf(llvm::MutableArrayRef<PlannedStep> steps);

/// Fills in the choices of such steps, which are about to run on `version`.
using Chooser =
    llvm::function_ref<void(const FileVersionPtr &version, llvm::MutableArrayRef<PlannedStep> steps)>;

/// `start` is `input` or a later version of it. Sites are placed in `input`. A site that has no choice goes
/// by the transform's rule.
llvm::Expected<StepResults> runSteps(const FileVersion &input, const FileVersionPtr &start, StepList list,
                                     Chooser choose = {});

} // namespace loupe::engine

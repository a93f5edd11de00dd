// Runs transforms and passes in turn, each on the text that the one before left.
#pragma once

#include "engine/steps/Sites.h"
#include "engine/steps/ToolPass.h"

namespace loupe::engine {

/// For `diff` and passes, where nothing says how exact the change is.
inline constexpr double foreignTolerance = 1e-4;

/// What was settled for one site.
struct SiteChoice {
  StepOptions options;
  /// With either of these, the step leaves the site alone.
  passes::Refusal refusal;
  std::optional<Loss> loss;
  std::optional<CycleChange> cycles;
  /// As `Site::needsFastMath`.
  bool needsFastMath = false;
};

/// A transform with its options settled, one pass, or a schedule.
struct PlannedStep {
  StepSpec spec;
  /// Has no transform for a pass.
  passes::Invocation invocation;
  SiteFilter filter;
  int number = 1;
  /// It and its neighbours with this number are one `bestStep`: a site goes to one of them, or to none.
  std::optional<int> alternatives;
  /// It is estimated with them, but takes no site, as it approximates and the user has not allowed that.
  bool lacksFastMath = false;
  /// By the origin of the site. Nothing until the run has come to this step.
  std::optional<std::map<int64_t, SiteChoice>> choices;
  /// Without a tool, our own MLIR runs the pass or the schedule.
  ToolPass pass;
  FileVersionPtr schedule;
};

struct StepList {
  std::vector<PlannedStep> steps;
  /// The parts that passes leave alone, as one of them fails there.
  std::set<int> failedParts;
  /// As `Request::isolateCrashes`.
  bool isolateCrashes = false;

  /// Those of the steps that are transforms.
  std::vector<passes::Invocation> invocations() const {
    std::vector<passes::Invocation> all;
    for (const PlannedStep &step : steps)
      if (step.spec.kind == StepKind::Transform)
        all.push_back(step.invocation);
    return all;
  }
};

/// What steps did to one function.
struct Effects {
  double tolerance = 0;
  /// As `CheckSettings::mayRound`.
  bool mayRound = false;
  std::map<std::string, passes::Outcome::Count> metrics;
  /// The origins of the sites that each transform rewrote.
  std::map<const passes::Transform *, std::set<int64_t>> sites;
  /// Those of them that its baselines are for.
  std::map<const passes::Transform *, std::set<int64_t>> withBaseline;
  /// The first reason that each transform gave for leaving a site alone.
  std::map<const passes::Transform *, std::string> refusals;
};
using EffectsByFunction = std::map<FunctionId, Effects>;

struct StepResults {
  /// A step that changed something.
  struct AppliedStep {
    Step step;
    /// That step alone.
    StepList alone;
    FileVersionPtr input;
    FileVersionPtr output;
    EffectsByFunction effects;
    /// Its output is another program's print, and no edit of its input.
    bool isReprinted = false;
  };

  bool isReprinted() const { return llvm::any_of(applied, std::mem_fn(&AppliedStep::isReprinted)); }

  /// As they ran: with each `StepSpec::site` turned into a filter, and with the parts that failed.
  StepList ran;
  FileVersionPtr output;
  /// From the results's start.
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

/// The steps from the first on that compete for their sites. Most are alone.
llvm::MutableArrayRef<PlannedStep> firstAlternativesOf(llvm::MutableArrayRef<PlannedStep> steps);

/// Fills in the choices of such steps, which are about to run on `version`.
using Chooser =
    llvm::function_ref<void(const FileVersionPtr &version, llvm::MutableArrayRef<PlannedStep> steps)>;

/// `start` is `input` or a later version of it. Sites are placed in `input`. A site that has no choice goes
/// by the transform's rule.
llvm::Expected<StepResults> runSteps(const FileVersion &input, const FileVersionPtr &start, StepList list,
                                     Chooser choose = {});

} // namespace loupe::engine

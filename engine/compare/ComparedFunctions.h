// Accounts for every function, and says what can be told at once of those that changed.
#pragma once

#include "analysis/compare/Compare.h"
#include "engine/compare/Baselines.h"

namespace loupe::engine {

/// What the later stages need of one `FunctionReport`.
struct ComparedFunction {
  FunctionVersion before;
  /// One for each of the report's. Empty where that has no side.
  std::vector<FunctionVersion> baselines;
  FunctionVersion after;
  struct Match {
    analysis::Matching ops;
    std::shared_ptr<const analysis::Layering> base;
  };
  /// One for each comparison.
  std::vector<Match> matchings;
  double tolerance = 0;
  bool mayRound = false;
  /// Points into the vector that the functions below filled.
  FunctionReport *report = nullptr;
};

/// Fills `report.functions` and `report.inventory`, for the functions that `filter` admits.
std::vector<ComparedFunction> compareRun(const FileVersionPtr &input, const StepResults &results,
                                         const SiteFilter &filter, const Wanted &wanted, Report &report);

/// Like `compareRun`, for what two builds made of one input.
std::vector<ComparedFunction> compareBuilds(const FileVersionPtr &input, const StepResults &before,
                                            const StepResults &after, const SiteFilter &filter,
                                            const Wanted &wanted, Report &report);

/// Only the functions that the step itself edited. The versions of a replay have no `input`.
std::vector<ComparedFunction> compareStep(const FileVersion *input, const StepResults::AppliedStep &applied,
                                          const SiteFilter &filter, const Wanted &wanted,
                                          std::vector<FunctionReport> &reports);

/// Like `compareRun`, for two files. A function that one of them lacks also gets a diagnostic.
std::vector<ComparedFunction> compareFiles(const FileVersionPtr &before, const FileVersionPtr &after,
                                           const std::optional<std::string> &only, const Wanted &wanted,
                                           Report &report);

/// Each function that `filter` admits, as it stands.
std::vector<ComparedFunction> profile(const FileVersionPtr &input, const SiteFilter &filter, Report &report);

} // namespace loupe::engine

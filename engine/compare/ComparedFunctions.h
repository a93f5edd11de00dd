// Lists every function, and computes the op counts and the diff of those that changed.
#pragma once

#include "analysis/compare/Compare.h"
#include "engine/compare/Baselines.h"

namespace loupe::engine {

/// What the later stages need of one `FunctionReport`.
struct ComparedFunction {
  FunctionVersion before;
  /// Parallel to `FunctionReport::baselines`. An entry is empty if its baseline failed.
  std::vector<FunctionVersion> baselines;
  FunctionVersion after;
  struct Match {
    analysis::Matching ops;
    std::shared_ptr<const analysis::Layering> base;
  };
  std::vector<Match> matchings;
  /// Points into the vector of reports that the `compare` call filled.
  FunctionReport *report = nullptr;
};

/// Fills `report.functions` and `report.inventory`, for the functions that `filter` admits.
std::vector<ComparedFunction> compareRun(const FileVersionPtr &input, const StepResults &results,
                                         const SiteFilter &filter, const Wanted &wanted, Report &report);

/// Like `compareRun`, for what two builds made of one input.
std::vector<ComparedFunction> compareBuilds(const FileVersionPtr &input, const StepResults &before,
                                            const StepResults &after, const SiteFilter &filter,
                                            const Wanted &wanted, Report &report);

/// Compares only the functions that the step itself edited. `input` is null in a replay.
std::vector<ComparedFunction> compareStep(const FileVersion *input, const StepResults::AppliedStep &applied,
                                          const SiteFilter &filter, const Wanted &wanted,
                                          std::vector<FunctionReport> &reports);

/// Like `compareRun`, for two files. A function that one of them lacks also gets a diagnostic.
std::vector<ComparedFunction> compareFiles(const FileVersionPtr &before, const FileVersionPtr &after,
                                           const std::optional<std::string> &only, const Wanted &wanted,
                                           Report &report);

/// Reports each function that `filter` admits, without comparing it with anything.
std::vector<ComparedFunction> profile(const FileVersionPtr &input, const SiteFilter &filter, Report &report);

} // namespace loupe::engine

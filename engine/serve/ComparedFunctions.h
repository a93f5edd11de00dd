// Pairs the functions that changed, and says what can be told of them at once.
#pragma once

#include "analysis/compare/Compare.h"
#include "engine/serve/Chain.h"

namespace loupe::engine {

/// A function, and the document that keeps it alive.
struct FunctionVersion {
  FileVersionPtr document;
  const Function *function = nullptr;

  analysis::FunctionText text() const { return {function->op, document.get()}; }
};

/// What the later stages need of one `FunctionReport`.
struct ComparedFunction {
  FunctionVersion before;
  std::optional<FunctionVersion> stock;
  FunctionVersion after;
  /// One for each comparison.
  std::vector<analysis::Matching> matchings;
  double tolerance = 0;
  /// Points into the vector that the functions below filled.
  FunctionReport *report = nullptr;
};

/// The functions whose text differs.
std::vector<ComparedFunction> rewrittenFunctions(const FileVersionPtr &before, const FileVersionPtr &after,
                                                 const Stock &stock,
                                                 const std::map<std::string, Effects> &effects,
                                                 std::vector<FunctionReport> &reports);

/// The functions whose IR or globals differ, into `report.functions`. One that a side lacks gets a warning.
std::vector<ComparedFunction> differingFunctions(const FileVersionPtr &before, const FileVersionPtr &after,
                                                 const std::optional<std::string> &only, Report &report);

} // namespace loupe::engine

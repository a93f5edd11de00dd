// Pairs the functions that changed, and says what can be told of them at once.
#pragma once

#include "analysis/compare/Compare.h"
#include "engine/serve/Chain.h"

namespace loupe::engine {

/// A function, and the document that keeps it alive.
struct Version {
  DocumentPtr document;
  const Function *function = nullptr;

  analysis::FunctionText text() const { return {function->op, document.get()}; }
};

/// What the later stages need of one `FunctionReport`.
struct Subject {
  Version before;
  std::optional<Version> stock;
  Version after;
  /// One for each comparison.
  std::vector<analysis::Matching> matchings;
  double tolerance = 0;
  /// Points into the vector that the functions below filled.
  FunctionReport *report = nullptr;
};

/// The functions whose text differs.
std::vector<Subject> rewrittenFunctions(const DocumentPtr &before, const DocumentPtr &after,
                                        const Stock &stock, const std::map<std::string, Effects> &effects,
                                        std::vector<FunctionReport> &reports);

/// The functions whose IR or globals differ, into `report.functions`. One that a side lacks gets a warning.
std::vector<Subject> differingFunctions(const DocumentPtr &before, const DocumentPtr &after,
                                        const std::optional<std::string> &only, Report &report);

} // namespace loupe::engine

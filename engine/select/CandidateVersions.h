// Estimates rewritten versions of functions that the report will not show, each beside the version it was
// made from.
#pragma once

#include "engine/cost/EstimateCosts.h"

#include <deque>

namespace loupe::engine {

/// What one candidate would gain.
struct Score {
  /// In a model these are the cycles of the site's layer, and otherwise those of the function.
  std::optional<CycleChange> cycles;
  std::string error;
  /// The code has no estimate before the rewrite either.
  bool lacksOriginal = false;
  bool assumed = false;
  /// The cycles do not depend on the layers that the rewrite left alone.
  bool isOfLayers = false;
};

/// This value of a layer's row selects the whole function.
inline constexpr int wholeFunction = -1;

class CandidateVersions {
public:
  /// `start` is the version that the candidates are made from: `input`, or a later version of it.
  CandidateVersions(const FileVersion &input, FileVersionPtr start) : input(input), start(std::move(start)) {}

  /// Returns the layers of the function as it is written in the input.
  const analysis::Layering &layersOf(const FunctionId &id) { return entryOf(id).written; }
  const FunctionVersion &startOf(const FunctionId &id) { return entryOf(id).before.function; }

  /// Starts on the estimate of this version, and gives its index among those of the function. Only `rows` can
  /// be scored, unless they include `wholeFunction`.
  size_t add(const FunctionId &id, const FileVersionPtr &document, const std::set<int> &rows,
             const CostContext &context);
  /// Returns when all versions have their estimates.
  void estimate();
  Score scoreOf(const FunctionId &id, size_t index, int row) const;
  /// As `Site::fusedRows`, for the rewrite of the row in that version.
  std::vector<int> rowsFusedInto(const FunctionId &id, size_t index, int row) const;

private:
  struct Version {
    FunctionVersion function;
    FunctionCost cost;
  };
  struct Entry {
    analysis::Layering written;
    Version before;
    std::deque<Version> candidates;
  };

  Version versionOf(const FileVersionPtr &document, const FunctionId &id,
                    const analysis::Layering &written) const;
  Entry &entryOf(const FunctionId &id);

  const FileVersion &input;
  FileVersionPtr start;
  std::map<FunctionId, Entry> entries;
  std::optional<Estimator> estimator;
};

} // namespace loupe::engine

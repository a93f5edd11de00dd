// What the panes show: one comparison of one function, and the selection that they share.
#pragma once

#include "gui/model/WorkerThread.h"

#include <array>

namespace loupe::gui {

/// The answers about one step. Each comes from a request of its own, so that none waits for another.
struct Results {
  /// The latest stage of the edit, the op counts and the cost.
  ReportPtr report;
  /// The stage that brought the graphs, or the answer to opening a fold.
  ReportPtr graphs;
  ReportPtr checked;
  ReportPtr variants;
  std::shared_ptr<const LineMap> lines;
  /// Why the last measurement failed, if it did.
  std::string measureError;
};

/// The selection, as lines of the editor's text and of each side's.
struct Focus {
  LineSet source;
  /// The key is the side's name.
  std::map<std::string, LineSet> sides;

  const LineSet &on(const std::string &side) const {
    static const LineSet none;
    return sides.contains(side) ? sides.at(side) : none;
  }
};

struct Preview {
  Results results;
  /// From the editor's text to the before side, and from there to the after side. Two files have no maps.
  std::vector<std::shared_ptr<const LineMap>> toBefore;
  std::vector<std::shared_ptr<const LineMap>> toAfter;
  size_t functionIndex = 0;
  size_t comparisonIndex = 0;

  /// These return null until the worker has answered.
  const FunctionReport *function() const { return functionIn(results.report); }
  const FunctionReport *functionIn(const ReportPtr &report) const;
  const view::FunctionView *functionView() const { return viewIn(results.report); }
  const view::FunctionView *viewIn(const ReportPtr &report) const;
  /// Stays the same object while later stages arrive.
  std::shared_ptr<const Comparison> comparison() const;
  const Graph *graph() const;

  bool awaits(Stage stage) const;
  /// A benchmark may find a difference that the check was not asked for, or did not see.
  bool differsOnBoard() const { return function() && function()->check.verdict == Verdict::Different; }
  bool hasCheck() const { return results.checked || differsOnBoard(); }
  Check check() const;
  /// All the answers as one report, for the writers.
  Report merged() const;

  Focus focusOnOps(const std::vector<OpPair> &ops) const;
  Focus focusOnLayer(int row) const;
  Focus focusOnLine(const std::string &side, int line) const;
  Focus focusOnSource(int line) const;
  /// Returns the layer that the selection starts in, as an index into `FunctionView::layerRows`.
  std::optional<size_t> layerIn(const Focus &focus) const;
  /// The cycles of a line of the editor's text.
  view::Badge badgeAtSource(int line) const;
  /// The changed function that a line of the editor's text is in.
  std::optional<size_t> functionAtSource(int line) const;
};

} // namespace loupe::gui

// The text of a walkthrough. Each of its steps tells what one of the report's steps did to one function.
#pragma once

#include "report/Report.h"
#include "viz/model/Table.h"

namespace loupe::view {

struct SiteNote {
  /// The line is in the input.
  int line = 0;
  std::string op;
  std::string sentences;
  /// Empty unless its layer has an estimate.
  Toned gain;
  /// The layer of the input that holds it.
  const Layer *layer = nullptr;
};

struct WalkthroughStep {
  std::string title;
  std::string spec;
  /// This step's input against its output. Null where the report has no comparison for the step alone.
  const FunctionReport *own = nullptr;
  /// An index into `Report::functions`: the whole change to the same function. -1 if later steps undid it.
  int whole = -1;
  std::vector<Rewrite> rewrites;
  /// Has a note for each rewrite, if a transform made several.
  std::vector<SiteNote> sites;
  /// `@f`, or empty for a step that changed no function.
  std::string function;
  std::string matched;
  std::string rewritten;
  std::string cost;
  Tone costTone = Tone::Neutral;
  /// Set in the first step, whose lines are the input's own.
  bool readsInput = false;
  /// Null in a diff.
  const Step *step = nullptr;
  /// Empty unless the step was checked by itself.
  Toned check;
  /// This is the first step that changes the function's results.
  bool isAtFault = false;
};

/// Returns the cycles of the layer that holds the rewritten site, if it has an estimate.
std::optional<CycleChange> layerCyclesOf(const Report &report, const WalkthroughStep &entry,
                                         const Rewrite &rewrite);

/// The steps point into `report`.
std::vector<WalkthroughStep> walkthroughOf(const Report &report);

} // namespace loupe::view

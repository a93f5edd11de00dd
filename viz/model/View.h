// All that is shown of a report: its sentences, tables and tones. It is built once, and front ends only draw
// it.
#pragma once

#include "viz/model/Figures.h"
#include "viz/model/Layers.h"
#include "viz/model/Measurements.h"
#include "viz/model/Phrases.h"
#include "viz/model/Replay.h"
#include "viz/model/Summary.h"
#include "viz/model/Walkthrough.h"

namespace loupe::view {

struct SideView {
  std::string name;
  std::string label;
  /// "stock · 22 ops · 1,673 cycles".
  std::string title;
  const SideReport *report = nullptr;
  /// Whether the side is among `totalledSidesOf`.
  bool hasTotals = true;
  RowCycles rows;
  /// The source lines of the layers that have a loop, and the most cycles of any of them.
  std::map<int, LineCycles> lines;
  int64_t mostInLine = 0;
};

/// One side's cycles, by cause.
struct ChartBar {
  std::string label;
  int64_t cycles = 0;
  std::vector<Share> shares;
  /// The part of the chart's width that it takes.
  double length = 0;
  /// It repeats the bar above it, which is too short to read.
  bool isEnlarged = false;
};

/// The cycles of a node or a source line. A node has a text only if it holds layers.
struct Badge {
  std::string text;
  /// Its cycles as a share of the slowest layer's or line's, up to 1.
  double heat = 0;
};

struct FunctionView {
  const FunctionReport *report = nullptr;
  std::string name;
  Toned headline;
  /// The line under the headline. It may be empty.
  std::string subtitle;
  /// Where a gain or a loss came from, and what the slowest layer of the last side spends its cycles on.
  std::vector<std::string> causes;
  std::vector<std::string> warnings;
  /// The function's cycles depend on assumed sizes.
  bool isAssumed = false;
  Toned check;
  /// As `measurementNotes`.
  std::vector<std::string> measurements;
  /// Has a sentence for each of `FunctionReport::changedUses`.
  std::vector<std::string> uses;
  /// "Line 2, pooling: …" for each site that a step rewrote.
  std::vector<std::string> rewrites;
  std::vector<SideView> sides;
  std::vector<ChartBar> chart;
  /// The index of the comparison to open on.
  size_t opening = 0;

  /// As viz/model/Figures.h describes them.
  Table figures;
  Table figuresBySide;
  Table ops;
  size_t changedOps = 0;
  Table variants;
  /// As viz/model/Layers.h describes them. The table has a row for each of `layerRows`, of which the first
  /// changed.
  std::vector<LayerRow> layerRows;
  Table layers;
  size_t changedLayers = 0;
  /// What the table holds and in which order, or empty if the function is not one to show by its layers.
  std::string layersCaption;
  Table kinds;

  /// Each assumption appears once, and names its sides unless it holds for all.
  std::vector<std::string> assumptions;
  std::vector<std::string> missingCosts;
  /// What each baseline is, and why one is missing.
  std::vector<std::string> baselines;
  std::vector<std::string> missingBaselines;

  const SideView &side(std::string_view sideName) const;
  /// On the after side, a layer that changed has its gain over `base` in place of its share.
  Badge badgeOf(const Node &node, std::string_view sideName, std::string_view base) const;
  /// "2.7 M cycles · 44%, most in spills". It is empty for a line that has no cycles.
  Badge badgeOfLine(std::string_view sideName, int line) const;
};

/// `sites` are those that the comparison is about.
FunctionView viewOf(const Report &report, const FunctionReport &function, const SitesByRow &sites = {});

/// The view points into the report, which must outlive it.
struct ReportView {
  ReportView(const Report &report);

  /// The view of what one step alone did. It must have its own comparison.
  FunctionView viewOf(const WalkthroughStep &step) const;

  const Report &source;

  /// The file's name, or both names of a diff.
  std::string title;
  Summary summary;
  /// One row, and one view, for each of `Report::functions`.
  Table functionTable;
  std::vector<FunctionView> functions;
  std::vector<WalkthroughStep> walkthrough;
  PassTable passes;
};

} // namespace loupe::view

// A function by its layers: where its cycles go, and which layers account for a change.
#pragma once

#include "report/Report.h"
#include "report/RowCycles.h"
#include "viz/model/Causes.h"
#include "viz/model/Table.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe::view {

struct LayerRow {
  /// The layer is from the before side, unless only the after side has it.
  const Layer *layer = nullptr;
  bool changed = false;
  std::optional<int64_t> before;
  std::optional<int64_t> after;
  /// The layers that the rewrite took over. `before` includes them, and they have no rows.
  std::vector<const Layer *> members;
  /// The slowest layer of this row on the last side, and the words on it. Null if the row is gone.
  const Layer *latest = nullptr;
  LayerNotes notes;
  /// The times of the same layers as `before` and `after` count.
  std::optional<Measurement> measuredBefore;
  std::optional<Measurement> measuredAfter;
};

/// Lists the changed layers first, largest change first, and then the others, slowest first.
std::vector<LayerRow> layerRowsOf(const FunctionReport &function);

/// The title of the column that holds `LayerNotes::explanation`.
inline constexpr const char *explanationTitle = "why, and what would help";
Table layerTable(const FunctionReport &function, llvm::ArrayRef<LayerRow> rows, llvm::ArrayRef<Site> sites,
                 std::optional<double> clock);
/// The before side's cycles by kind of op.
Table kindTable(const FunctionReport &function);

/// Returns the layer's label, or else "line 12".
std::string layerName(const Layer &layer);
/// "conv 3×3 /2, 64→128".
std::string layerKind(const Layer &layer);
/// "conv1 (conv 7×7 /2, 3→64)".
std::string layerTitle(const Layer &layer);
/// "2.9 G cycles · 12%".
std::string cyclesAndShare(int64_t cycles, int64_t total);

/// Whether the baseline has code of its own for every layer that was rewritten.
bool coversAllChanges(const FunctionReport &function, const SideReport &baseline);

/// The cycles of a model's changed layers alone.
struct OwnGain {
  /// A layer's title, or "3 layers".
  std::string subject;
  CycleChange cycles;
};
/// Returns nothing unless the function is a model and its changed layers have estimates.
std::optional<OwnGain> ownGainOf(const FunctionReport &function);

/// Returns the site in another layer whose rewrite would do this one's work, or null. `sites` are one
/// function's.
const Site *siteTakingOver(const Layer &layer, llvm::ArrayRef<const Site *> sites);
/// Returns the applicable site in the layer that saves the most cycles, or null.
const Site *bestSiteIn(const Layer &layer, llvm::ArrayRef<const Site *> sites);

} // namespace loupe::view

// A function by its layers: where its cycles go, and which layers account for a change.
#pragma once

#include "report/Report.h"
#include "report/RowCycles.h"
#include "viz/model/Candidates.h"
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
  /// As `bestOf` and `otherCandidates` give them for the sites in it and in its members.
  const Site *site = nullptr;
  std::vector<Toned> candidates;
  /// In a profile: the layer whose rewrite would also do this one's work.
  const Layer *host = nullptr;
  /// "Line 21: linalg.matmul, 4×8, 8×2 → 4×2 f32."
  std::string place;
  /// Why it has no estimate, what it became, how that compares with each baseline, and why it is slow.
  std::vector<std::string> details;
};

/// Lists the changed layers first, largest change first, and then the others, slowest first. With
/// `isOneSide`, they are those of the before side alone.
std::vector<LayerRow> layerRowsOf(const FunctionReport &function, bool isOneSide = false);
void addSites(llvm::MutableArrayRef<LayerRow> rows, const SitesByRow &sites, std::string_view cpu);

/// A row's other words go beneath it, so that the table is narrow.
Table layerTable(const FunctionReport &function, llvm::ArrayRef<LayerRow> rows, bool isOneSide,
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
  size_t layers = 0;
};
/// Returns nothing unless the function is a model and its changed layers have estimates.
std::optional<OwnGain> ownGainOf(const FunctionReport &function);

/// What the best transform of a profile's layer would save. It is 0 where another layer would take it over.
int64_t savingOf(const LayerRow &row);
/// The sum over the layers that gain, and their number.
std::pair<int64_t, int64_t> totalSavingOf(llvm::ArrayRef<LayerRow> rows);

} // namespace loupe::view

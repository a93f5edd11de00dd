// A function by its layers: where its cycles go, and which layers account for a change.
#pragma once

#include "report/Report.h"
#include "report/RowCycles.h"
#include "viz/model/Table.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe::view {

struct LayerRow {
  /// On the before side, unless only the after side has it.
  const Layer *layer = nullptr;
  bool changed = false;
  std::optional<int64_t> before;
  std::optional<int64_t> after;
  /// It took over the fill of its output, which `before` includes and which has no row.
  bool withFill = false;
};

/// Those that changed come first, by how much. The rest follow by their cycles.
std::vector<LayerRow> layerRowsOf(const FunctionReport &function);

/// A row for each of `rows`. `sites` are the report's.
Table layerTable(const FunctionReport &function, llvm::ArrayRef<LayerRow> rows, llvm::ArrayRef<Site> sites);
/// The before side's cycles by kind of op.
Table kindTable(const FunctionReport &function);

/// Its label, or else "line 12".
std::string layerName(const Layer &layer);
/// "conv 3×3 /2, 64→128".
std::string layerKind(const Layer &layer);
/// "conv1 (conv 7×7 /2, 3→64)".
std::string layerTitle(const Layer &layer);
/// "2.9 G cycles · 12%".
std::string cyclesAndShare(int64_t cycles, int64_t total);

/// Whether the baseline has code of its own for every layer that was rewritten.
bool coversAllChanges(const FunctionReport &function, const SideReport &baseline);

/// What the changed layers of a model gained among themselves.
struct OwnGain {
  /// A layer's title, or "3 layers".
  std::string subject;
  CycleChange cycles;
};
/// None unless it is a model, and those layers have their prices.
std::optional<OwnGain> ownGainOf(const FunctionReport &function);

/// Of those that apply in the layer, the one that saves most. Null if there is none.
const Site *bestSiteIn(const Layer &layer, llvm::ArrayRef<const Site *> sites);

} // namespace loupe::view

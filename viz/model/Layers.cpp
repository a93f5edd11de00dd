#include "viz/model/Layers.h"

#include "viz/model/Measurements.h"
#include "viz/model/Phrases.h"

#include <cmath>

namespace loupe::view {
namespace {

Cell cyclesCell(std::optional<int64_t> cycles, const Layer &layer) {
  if (cycles)
    return numberCell(*cycles);
  return {.text = layer.error.empty() ? "…" : "–", .reason = layer.error};
}

Cell shareCell(std::optional<int64_t> cycles, int64_t total) {
  return {.text = cycles ? percentOf(*cycles, total) : "", .number = cycles};
}

Cell changeCell(std::optional<int64_t> before, std::optional<int64_t> after) {
  if (!before || !after)
    return {};
  return {.text = *after == 0 && *before > 0 ? "gone" : amountChange(*before, *after),
          .tone = toneOfChange(*before, *after),
          .number = *before - *after};
}

Cell limitCell(const LayerRow &row) {
  if (row.notes.shareOfLimit.empty())
    return {};
  const double share = static_cast<double>(row.latest->limitCycles.value_or(0)) /
                       static_cast<double>(row.latest->cycles.value_or(1));
  return {.text = row.notes.shareOfLimit, .number = std::llround(1e6 * share)};
}

/// " with its fill", or " with pad, bn1 (batch norm) and relu". So a search finds each member.
std::string memberWords(const LayerRow &row) {
  std::vector<std::string> names;
  for (const Layer *member : row.members)
    if (!member->groupRow)
      names.push_back(member->label.empty() || member->label == row.layer->label ? member->kind
                                                                                 : layerTitle(*member));
  if (row.members.empty())
    names = row.layer->fused;
  return !names.empty() ? " with " + listed(names) : row.members.empty() ? "" : " with its fill";
}

/// In a profile it has the gain too, for which a comparison has a column.
Cell transformCell(const LayerRow &row, bool isProfile) {
  if (row.host)
    return {.text = "fused into " + layerName(*row.host), .tone = Tone::Muted};
  if (!row.site)
    return {.text = isProfile || !row.candidates.empty() ? "none" : "", .tone = Tone::Muted};
  if (!isProfile || !row.site->cycles)
    return {row.site->transform};
  const auto [before, after] = *row.site->cycles;
  return {.text = row.site->transform + ": " + amountChange(before, after),
          .tone = after < before ? Tone::Good : Tone::Muted,
          .number = before - after};
}

/// The rows for which a baseline has code of its own. It shares the others with the after side.
std::set<int> rowsOfItsOwn(const SideReport &baseline) {
  std::set<int> rows;
  for (const Layer &layer : baseline.layers)
    if (layer.differsFromAfter)
      rows.insert(layer.row);
  return rows;
}

/// Compares the row with each baseline that has code of its own for it.
void addBaselineDetails(llvm::MutableArrayRef<LayerRow> rows, const FunctionReport &function) {
  for (const Baseline &baseline : function.baselines) {
    if (!baseline.side)
      continue;
    const RowCycles theirs(*baseline.side), ours(function.after);
    const std::set<int> own = rowsOfItsOwn(*baseline.side);
    for (LayerRow &row : rows) {
      if (!own.contains(row.layer->row) || row.after == 0)
        continue;
      const std::vector<int> alike =
          withReplacedGroups({row.layer->row}, function.before, {&*baseline.side, &function.after});
      if (const auto base = theirs.of(alike), now = ours.of(alike); base && now)
        row.details.insert(row.details.begin(),
                           "Against " + baseline.name + ": " + cycleChange(*base, *now) + ".");
    }
  }
}

} // namespace

void addSites(llvm::MutableArrayRef<LayerRow> rows, const SitesByRow &sites, std::string_view cpu) {
  std::map<int, const Layer *> hosts;
  for (LayerRow &row : rows) {
    std::vector<const Site *> own;
    for (const Layer *layer : llvm::concat<const Layer *const>(llvm::ArrayRef(row.layer), row.members))
      if (const auto found = sites.find(layer->row); found != sites.end())
        llvm::append_range(own, found->second);
    row.site = bestOf(own);
    row.candidates = otherCandidates(own, row.site, cpu);
    for (const Site *site : own)
      for (const int member : site->fusedRows)
        hosts.emplace(member, row.layer);
  }
  for (LayerRow &row : rows)
    if (const auto host = hosts.find(row.layer->row); host != hosts.end())
      row.host = host->second;
}

int64_t savingOf(const LayerRow &row) { return row.site && !row.host ? savingOf(*row.site) : 0; }

std::pair<int64_t, int64_t> totalSavingOf(llvm::ArrayRef<LayerRow> rows) {
  int64_t saved = 0, layers = 0;
  for (const LayerRow &row : rows)
    if (const int64_t saving = savingOf(row); saving > 0) {
      saved += saving;
      ++layers;
    }
  return {saved, layers};
}

std::vector<LayerRow> layerRowsOf(const FunctionReport &function, bool isOneSide) {
  const SideReport &later = isOneSide ? function.before : sideOf(function, afterSide);
  const RowCycles before(function.before);
  const RowCycles after(later);
  std::map<int, LayerRow> byRow;
  for (const SideReport *side : {&function.before, &later})
    for (const Layer &layer : side->layers) {
      LayerRow &row = byRow.try_emplace(layer.row, &layer, false, before.of(layer.row), after.of(layer.row))
                          .first->second;
      row.changed |= layer.changed || !after.byRow.contains(layer.row);
    }
  if (function.board)
    for (auto &[number, row] : byRow) {
      row.measuredBefore =
          measuredIn(function.before, row.changed && after.byRow.contains(number)
                                          ? withReplacedGroups({number}, function.before, {&later})
                                          : std::vector{number});
      row.measuredAfter = measuredIn(later, number);
    }
  for (auto &[number, row] : byRow)
    if (row.changed && after.byRow.contains(number)) {
      const std::vector<int> own = withReplacedGroups({number}, function.before, {&later});
      row.before = before.of(own);
      for (const int other : own)
        if (const auto member = byRow.find(other); member != byRow.end() && !after.byRow.contains(other)) {
          row.members.push_back(member->second.layer);
          byRow.erase(member);
        }
    }
  for (const Layer &layer : later.layers)
    if (const auto row = byRow.find(layer.row);
        row != byRow.end() && (!row->second.latest || layer.cycles > row->second.latest->cycles)) {
      row->second.latest = &layer;
      row->second.notes = notesOn(layer, &later != &function.before);
    }
  const auto found = llvm::make_second_range(byRow);
  std::vector<LayerRow> rows(found.begin(), found.end());
  for (LayerRow &row : rows) {
    const Layer &layer = *row.layer;
    row.place = "Line " + std::to_string(layer.line) + ": " + layer.op + (layer.shapes.empty() ? "" : ", ") +
                layer.shapes + ".";
    row.details = row.notes.sentences();
    if (const std::string &error = layer.error.empty() && row.latest ? row.latest->error : layer.error;
        !error.empty())
      row.details.insert(row.details.begin(), "No estimate: " + error);
  }
  addBaselineDetails(rows, function);
  std::ranges::stable_sort(rows, std::greater(), [](const LayerRow &row) {
    // A layer that failed may be the slowest, so it does not go to the bottom.
    const int64_t cycles = row.layer->error.empty() ? row.before.value_or(0) : INT64_MAX;
    return std::pair(row.changed,
                     row.changed ? std::abs(row.after.value_or(0) - row.before.value_or(0)) : cycles);
  });
  return rows;
}

Table layerTable(const FunctionReport &function, llvm::ArrayRef<LayerRow> rows, bool isOneSide,
                 std::optional<double> clock) {
  Table table{.rows = std::vector<std::vector<Cell>>(rows.size())};
  const auto add = [&](Column column, llvm::function_ref<Cell(const LayerRow &, const Layer &)> cellOf) {
    table.columns.push_back(std::move(column));
    for (auto [cells, row] : llvm::zip_equal(table.rows, rows))
      cells.push_back(cellOf(row, *row.layer));
  };
  const auto words = [](std::string title, int rank) {
    return Column{.title = std::move(title), .isText = true, .rank = rank};
  };
  const auto figure = [](std::string title, int rank) {
    return Column{.title = std::move(title), .rank = rank};
  };
  const std::string after = isOneSide ? "" : " after";

  add(words("layer", 0), [](auto &, auto &layer) { return Cell{.text = layerName(layer), .isName = true}; });
  add(words("kind", 1), [](auto &row, auto &layer) { return Cell{layerKind(layer) + memberWords(row)}; });
  const bool hasTimes =
      llvm::any_of(rows, [](const LayerRow &it) { return it.measuredBefore || it.measuredAfter; });
  const std::string measured = hasTimes ? measuredWord(function.board->chip) : "";
  if (hasTimes && !isOneSide) {
    add(figure(measured, 0), [](auto &row, auto &) {
      return row.changed && row.latest ? timeChangeCell(row.measuredBefore, row.measuredAfter) : Cell();
    });
    add(figure(measured + " ms before", 2), [](auto &row, auto &) { return timeCell(row.measuredBefore); });
  }
  if (hasTimes)
    add(figure(measured + " ms" + after, 0), [](auto &row, auto &) { return timeCell(row.measuredAfter); });
  if (!isOneSide) {
    add(figure(hasTimes ? "estimated" : "change", hasTimes),
        [](auto &row, auto &) { return row.changed ? changeCell(row.before, row.after) : Cell(); });
    add(figure("cycles before", hasTimes ? 3 : 1),
        [](auto &row, auto &layer) { return cyclesCell(row.before, layer); });
  }
  add(figure("cycles" + after, hasTimes ? 2 : 0),
      [](auto &row, auto &layer) { return cyclesCell(row.after, layer); });
  if (clock)
    add({.title = "ms" + after, .isName = true, .rank = hasTimes ? 1 : 3}, [&](auto &row, auto &) {
      return Cell{.text = row.after ? millisecondsOf(*row.after, clock) : "", .number = row.after};
    });
  const int64_t earlier = RowCycles(function.before).total,
                total = isOneSide ? earlier : RowCycles(function.after).total;
  if (!isOneSide)
    add(figure("share before", 3), [&](auto &row, auto &) { return shareCell(row.before, earlier); });
  add(figure("share" + after, 0), [&](auto &row, auto &) { return shareCell(row.after, total); });
  add(figure("of limit", 2), [](auto &row, auto &) { return limitCell(row); });
  add(words("main cause", 2), [](auto &row, auto &) { return Cell{row.notes.mainCause}; });
  if (function.profiled ||
      llvm::any_of(rows, [](const LayerRow &it) { return it.site || !it.candidates.empty(); }))
    add(words("transform", hasTimes),
        [&](auto &row, auto &) { return transformCell(row, function.profiled); });
  add(figure("line", 3),
      [](auto &, auto &layer) { return Cell{.text = std::to_string(layer.line), .number = layer.line}; });
  return table;
}

Table kindTable(const FunctionReport &function) {
  struct Total {
    int64_t layers = 0;
    int64_t cycles = 0;
  };
  std::map<std::string, Total> totals;
  for (const Layer &layer : function.before.layers)
    if (layer.cycles) {
      ++totals[layer.kind].layers;
      totals[layer.kind].cycles += *layer.cycles;
    }
  const int64_t all = RowCycles(function.before).total;
  Table table{{{"kind"}, {"layers"}, {"cycles"}, {"share"}}};
  for (const auto &[kind, total] : totals)
    table.rows.push_back(
        {{kind}, numberCell(total.layers), numberCell(total.cycles), shareCell(total.cycles, all)});
  std::ranges::stable_sort(table.rows, std::greater(),
                           [](const std::vector<Cell> &row) { return row.back().number; });
  return table;
}

std::string layerName(const Layer &layer) {
  return layer.label.empty() ? "line " + std::to_string(layer.line) : layer.label;
}

std::string layerKind(const Layer &layer) {
  return layer.kind + (layer.detail.empty() ? "" : " ") + layer.detail;
}

std::string layerTitle(const Layer &layer) { return layerName(layer) + " (" + layerKind(layer) + ")"; }

std::string cyclesAndShare(int64_t cycles, int64_t total) {
  return roughly(cycles) + (cycles == 1 ? " cycle · " : " cycles · ") + percentOf(cycles, total);
}

bool coversAllChanges(const FunctionReport &function, const SideReport &baseline) {
  const std::set<int> own = rowsOfItsOwn(baseline);
  return !own.empty() && llvm::all_of(function.after.layers,
                                      [&](const Layer &it) { return !it.changed || own.contains(it.row); });
}

std::optional<OwnGain> ownGainOf(const FunctionReport &function) {
  if (!function.isModel || function.profiled)
    return std::nullopt;
  std::vector<LayerRow> rows = layerRowsOf(function);
  std::erase_if(rows, [](const LayerRow &row) { return !row.changed; });
  if (rows.empty() || llvm::any_of(rows, [](const LayerRow &row) { return !row.before || !row.after; }))
    return std::nullopt;
  const int64_t fused = llvm::count_if(rows.front().members, [](const Layer *it) { return !it->groupRow; });
  const std::string members =
      fused > 0 ? " with " + counted(fused, "fused layer") : memberWords(rows.front());
  OwnGain gain{.subject = rows.size() == 1 ? layerTitle(*rows.front().layer) + members
                                           : counted(std::ssize(rows), "layer"),
               .layers = rows.size()};
  for (const LayerRow &row : rows) {
    gain.cycles.before += *row.before;
    gain.cycles.after += *row.after;
  }
  return gain;
}

} // namespace loupe::view

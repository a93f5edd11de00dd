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
          .number = *after - *before};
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

/// The transform that would help, or why none does.
Cell adviceCell(const Layer &layer, llvm::ArrayRef<const Site *> sites) {
  if (!layer.error.empty())
    return {.text = "no estimate: " + layer.error, .tone = Tone::Unknown};
  if (const Site *host = siteTakingOver(layer, sites))
    return {.text = host->transform + " on line " + std::to_string(host->line) + " would take it over",
            .tone = Tone::Good};
  const Site *taken = bestSiteIn(layer, sites);
  std::vector<std::string> names;
  const Site *refused = nullptr;
  std::string withFastMath;
  for (const Site *site : sites) {
    if (site->range.begin < layer.range.begin || site->range.begin >= layer.range.end)
      continue;
    refused = site->applies ? refused : site;
    if (site->needsFastMath && site->cycles) {
      withFastMath = "; with --fast-math, " + site->transform + ": " +
                     cycleChange(site->cycles->before, site->cycles->after);
      continue;
    }
    // Only one transform can rewrite an op, so only the best is named.
    if (site->applies && !llvm::is_contained(names, site->transform) &&
        (site == taken || !taken->cycles || site->range.begin != taken->range.begin))
      names.push_back(site->transform);
  }
  if (!taken && !withFastMath.empty())
    return {.text = withFastMath.substr(2)};
  if (!taken && !refused)
    return {.text = "no transform applies", .tone = Tone::Muted};
  if (!taken) {
    const std::string reason = refused->reason.value_or("");
    return {.text = llvm::StringRef(reason).contains_insensitive(refused->transform)
                        ? reason
                        : "not " + refused->transform + ": " + reason,
            .tone = Tone::Muted};
  }
  if (!taken->cycles)
    return {.text = listed(names) + (names.size() > 1 ? " apply" : " applies")};
  const auto [before, after] = *taken->cycles;
  return {.text = listed(names) + (after < before ? ": " : " would not help: ") + cycleChange(before, after) +
                  (taken->fusedRows.empty() ? "" : " in its group") + withFastMath +
                  (taken->cyclesWithFoldedWeights
                       ? "; with --fold-weights: " + cycleChange(before, *taken->cyclesWithFoldedWeights)
                       : ""),
          .tone = after < before ? Tone::Good : Tone::Muted,
          .number = after - before};
}

/// The rows for which a baseline has code of its own. It shares the others with the after side.
std::set<int> rowsOfItsOwn(const SideReport &baseline) {
  std::set<int> rows;
  for (const Layer &layer : baseline.layers)
    if (layer.differsFromAfter)
      rows.insert(layer.row);
  return rows;
}

void addBaselineColumns(Table &table, const FunctionReport &function, llvm::ArrayRef<LayerRow> rows) {
  for (const Baseline &baseline : function.baselines) {
    if (!baseline.side)
      continue;
    const RowCycles theirs(*baseline.side), ours(function.after);
    const std::set<int> own = rowsOfItsOwn(*baseline.side);
    table.columns.push_back({"against " + baseline.name});
    for (auto [cells, row] : llvm::zip_equal(table.rows, rows)) {
      cells.emplace_back();
      if (!own.contains(row.layer->row) || row.after == 0)
        continue;
      const std::vector<int> alike =
          withReplacedGroups({row.layer->row}, function.before, {&*baseline.side, &function.after});
      cells.back() = changeCell(theirs.of(alike), ours.of(alike));
    }
  }
}

} // namespace

const Site *siteTakingOver(const Layer &layer, llvm::ArrayRef<const Site *> sites) {
  const auto *found =
      llvm::find_if(sites, [&](const Site *it) { return llvm::is_contained(it->fusedRows, layer.row); });
  return found == sites.end() ? nullptr : *found;
}

const Site *bestSiteIn(const Layer &layer, llvm::ArrayRef<const Site *> sites) {
  const auto worth = [](const Site *site) {
    return site->cycles ? std::optional(site->cycles->before - site->cycles->after) : std::nullopt;
  };
  const Site *best = nullptr;
  for (const Site *site : sites)
    if (site->applies && !site->needsFastMath && layer.range.begin <= site->range.begin &&
        site->range.begin < layer.range.end && (!best || worth(site) > worth(best)))
      best = site;
  return best;
}

std::vector<LayerRow> layerRowsOf(const FunctionReport &function) {
  const SideReport &later = sideOf(function, afterSide);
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
      row->second.notes = notesOn(layer, !function.profiled);
    }
  const auto found = llvm::make_second_range(byRow);
  std::vector<LayerRow> rows(found.begin(), found.end());
  std::ranges::stable_sort(rows, std::greater(), [](const LayerRow &row) {
    // A layer that failed may be the slowest, so it does not go to the bottom.
    const int64_t cycles = row.layer->error.empty() ? row.before.value_or(0) : INT64_MAX;
    return std::pair(row.changed,
                     row.changed ? std::abs(row.after.value_or(0) - row.before.value_or(0)) : cycles);
  });
  return rows;
}

Table layerTable(const FunctionReport &function, llvm::ArrayRef<LayerRow> rows, llvm::ArrayRef<Site> sites,
                 std::optional<double> clock) {
  std::vector<const Site *> own;
  for (const Site &site : sites)
    if (site.functionId == function.id)
      own.push_back(&site);
  const int64_t total = RowCycles(function.before).total;
  Table table{.rows = std::vector<std::vector<Cell>>(rows.size())};
  const auto add = [&](Column column, llvm::function_ref<Cell(const LayerRow &, const Layer &)> cellOf) {
    table.columns.push_back(std::move(column));
    for (auto [cells, row] : llvm::zip_equal(table.rows, rows))
      cells.push_back(cellOf(row, *row.layer));
  };
  const auto words = [](std::string title) { return Column{.title = std::move(title), .isText = true}; };

  add(words("layer"), [](auto &, auto &layer) { return Cell{.text = layerName(layer), .isName = true}; });
  const bool hasTimes =
      llvm::any_of(rows, [](const LayerRow &it) { return it.measuredBefore || it.measuredAfter; });
  const std::string measured = hasTimes ? measuredWord(function.board->chip) : "";
  if (hasTimes && !function.profiled)
    add({measured}, [](auto &row, auto &) {
      return row.changed && row.latest ? timeChangeCell(row.measuredBefore, row.measuredAfter) : Cell();
    });
  if (!function.profiled)
    add({hasTimes ? "estimated" : "change"},
        [](auto &row, auto &) { return row.changed ? changeCell(row.before, row.after) : Cell(); });
  const auto addCycles = [&] {
    add({function.profiled ? "cycles" : "cycles before"},
        [](auto &row, auto &layer) { return cyclesCell(row.before, layer); });
    if (!function.profiled)
      add({"after"}, [](auto &row, auto &layer) { return cyclesCell(row.after, layer); });
  };
  // Measured times must show without scrolling.
  if (!hasTimes)
    addCycles();
  if (clock)
    add({.title = function.profiled ? "ms" : "ms after", .isName = true}, [&](auto &row, auto &) {
      return Cell{.text = row.after ? millisecondsOf(*row.after, clock) : "", .number = row.after};
    });
  if (hasTimes)
    add({measured + (function.profiled ? " ms" : " ms after")},
        [](auto &row, auto &) { return timeCell(row.measuredAfter); });
  if (hasTimes && !function.profiled)
    add({measured + " ms before"}, [](auto &row, auto &) { return timeCell(row.measuredBefore); });
  if (hasTimes)
    addCycles();
  addBaselineColumns(table, function, rows);
  add({function.profiled ? "share" : "share before"},
      [&](auto &row, auto &) { return shareCell(row.before, total); });
  add({function.profiled ? "of limit" : "of limit now"}, [](auto &row, auto &) { return limitCell(row); });
  add(words(function.profiled ? "main cause" : "main cause now"),
      [](auto &row, auto &) { return Cell{row.notes.mainCause}; });
  add(words("kind"), [](auto &row, auto &layer) { return Cell{layerKind(layer) + memberWords(row)}; });
  if (function.profiled)
    add(words("transform"), [&](auto &, auto &layer) { return adviceCell(layer, own); });
  add(words(explanationTitle), [](auto &row, auto &) { return Cell{row.notes.explanation}; });
  add({"line"},
      [](auto &, auto &layer) { return Cell{.text = std::to_string(layer.line), .number = layer.line}; });
  add(words("op"), [](auto &, auto &layer) { return Cell{.text = layer.op, .isName = true}; });
  add(words("shapes"), [](auto &, auto &layer) { return Cell{layer.shapes}; });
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
  return roughly(cycles) + " cycles · " + percentOf(cycles, total);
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
                                           : counted(std::ssize(rows), "layer")};
  for (const LayerRow &row : rows) {
    gain.cycles.before += *row.before;
    gain.cycles.after += *row.after;
  }
  return gain;
}

} // namespace loupe::view

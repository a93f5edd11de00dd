#include "viz/model/View.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace loupe::view {
namespace {

SideView sideViewOf(const FunctionReport &function, const std::string &name) {
  const SideReport &report = sideOf(function, name);
  SideView side{
      .name = name, .label = sideLabel(function, name), .report = &report, .rows = RowCycles(report)};
  side.hasTotals = llvm::is_contained(totalledSidesOf(function), name);
  side.title = side.label;
  for (const Layer &layer : report.layers)
    for (const LineCycles &line :
         layer.hotLoop ? llvm::ArrayRef(layer.lines) : llvm::ArrayRef<LineCycles>()) {
      // Layers share the lines of a function that they all call.
      LineCycles &sum = side.lines[line.line];
      sum = {line.line, sum.cycles + line.cycles, line.cycles > sum.cycles ? line.cause : sum.cause};
      side.mostInLine = std::max(side.mostInLine, sum.cycles);
    }
  if (!side.hasTotals)
    return side;
  side.title += " · " + counted(opCount(report), "op");
  for (const Metric &metric : report.metrics)
    side.title += " · " + withCommas(metric.value) + " " + metricName(function, metric);
  if (report.cost)
    side.title += " · " + counted(report.cost->cycles, "cycle") + assumedMark(function);
  return side;
}

std::vector<ChartBar> chartOf(const FunctionView &function) {
  constexpr double shortest = 0.125;
  const auto charted = llvm::make_filter_range(
      function.sides, [](const SideView &it) { return it.hasTotals && it.report->cost; });
  int64_t most = 1;
  for (const SideView &side : charted)
    most = std::max(most, side.report->cost->cycles);
  std::vector<ChartBar> bars;
  for (const SideView &side : charted) {
    const Cost &cost = *side.report->cost;
    ChartBar bar{side.label, cost.cycles, sharesOf(cost, *function.report),
                 static_cast<double>(cost.cycles) / static_cast<double>(most)};
    bars.push_back(bar);
    if (bar.length >= shortest || cost.cycles <= 0)
      continue;
    // The factor has one digit that is not 0.
    const double unit = std::pow(10, std::floor(-std::log10(bar.length))),
                 factor = std::floor(1 / bar.length / unit) * unit;
    bars.push_back({"enlarged " + withCommas(std::llround(factor)) + "×", bar.cycles, bar.shares,
                    bar.length * factor, true});
  }
  return bars;
}

/// Tells each layer of a model what a step made of it.
void addRewrites(FunctionView &function, const WalkthroughStep &entry) {
  for (LayerRow &row : function.layerRows)
    for (const Rewrite &rewrite : llvm::reverse(entry.rewrites))
      if (row.changed && row.site && row.site->line == rewrite.line &&
          row.site->transform == transformStep(entry.spec).name)
        row.details.insert(row.details.begin(), llvm::join(rewrite.sentences, " "));
}

/// Lists each note once, and names its sides unless it holds for `all` of them.
std::vector<std::string> gathered(llvm::ArrayRef<SideView> sides, size_t all,
                                  llvm::function_ref<std::vector<std::string>(const SideReport &)> notesOf) {
  llvm::MapVector<std::string, std::vector<std::string>, std::map<std::string, unsigned>> labels;
  for (const SideView &side : sides)
    for (const std::string &note : notesOf(*side.report))
      labels[note].push_back(side.label);
  std::vector<std::string> notes;
  for (const auto &[note, those] : labels)
    notes.push_back(note + (those.size() == all ? "" : " (" + llvm::join(those, ", ") + ")"));
  return notes;
}

std::vector<std::string> causeSentences(const FunctionReport &function) {
  const SideReport &last = sideOf(function, afterSide);
  const Layer *slowest = slowestLayer(last);
  LayerNotes notes = slowest ? notesOn(*slowest, !function.profiled) : LayerNotes();
  if (function.profiled)
    return notes.sentences();
  std::vector<std::string> sentences;
  // A layer with no loop is too short for its causes to matter.
  if (last.cost && !std::exchange(notes.hotLoop, "").empty()) {
    sentences = notes.sentences();
    sentences.front().insert(0, last.layers.size() > 1 ? "Now, in " + layerName(*slowest) + ", " : "Now ");
  }
  if (const std::string change = causesOfChange(function); !change.empty())
    sentences.insert(sentences.begin(), change);
  return sentences;
}

/// An op with a region counts only for its first line, because the ops inside it have nodes of their own.
double heatOfOps(const Node &node, const SideView &side, bool isAfter) {
  std::set<int> lines;
  for (const OpPair &pair : node.ops)
    if (const std::optional<OpView> &op = isAfter ? pair.after : pair.before)
      lines.insert(op->range.line);
  int64_t cycles = 0;
  for (const int line : lines)
    if (const auto found = side.lines.find(line); found != side.lines.end())
      cycles += found->second.cycles;
  return cycles <= 0 ? 0 : std::min(1.0, static_cast<double>(cycles) / static_cast<double>(side.mostInLine));
}

Cell cellOf(const Figure &figure) {
  return {figure.value, figure.tone, figure.tone == Tone::Unknown ? figure.note : ""};
}

/// "Its layer takes 183× fewer cycles. ", for a site of a model.
std::string gainAt(const Report &report, const WalkthroughStep &entry, const Rewrite &rewrite) {
  const std::optional<CycleChange> cycles = layerCyclesOf(report, entry, rewrite);
  return cycles && report.functions[entry.whole].isModel
             ? "Its layer takes " + cycleChange(cycles->before, cycles->after) + ". "
             : "";
}

std::string titleOf(const Report &report) {
  if (!report.otherFile.empty())
    return report.file + " → " + report.otherFile;
  return report.file + (report.beforeTool.empty() ? "" : ": " + report.beforeTool + " → " + toolName(report));
}

Table profiledFunctions(const Report &report) {
  Table table{{{"function"}, {"cycles"}, {"layers"}}};
  for (const FunctionReport &function : report.functions) {
    const SideReport &side = function.before;
    table.rows.push_back({{.text = nameOf(function.name, function.id), .isName = true},
                          {.text = side.cost ? withCommas(side.cost->cycles) : "–", .reason = side.costError},
                          {withCommas(std::ssize(side.layers))}});
  }
  return table;
}

Table estimatedFunctions(const Report &report) {
  if (isProfile(report))
    return profiledFunctions(report);
  std::set<std::string> baselines;
  for (const FunctionReport &function : report.functions)
    for (const Baseline &baseline : function.baselines)
      if (baseline.side && !function.isModel)
        baselines.insert(baseline.name);
  Table table{{{"function"}, {"results"}, {"cycles"}, {baselines.empty() ? "change" : "against as written"}}};
  for (const std::string &name : baselines)
    table.columns.push_back({"against " + name});
  table.columns.insert(table.columns.end(), {{"transposes removed"}, {"ops"}});

  for (const FunctionReport &function : report.functions) {
    std::vector<Cell> row{{.text = nameOf(function.name, function.id), .isName = true},
                          cellOf(checkFigure(report, function.check)),
                          {function.after.cost ? withCommas(function.after.cost->cycles) : "–"},
                          cellOf(cycleFigure(report, function, beforeSide))};
    row.back().text += assumedMark(function);
    for (const std::string &name : baselines) {
      const auto own = std::ranges::find(function.baselines, name, &Baseline::name);
      row.push_back(own == function.baselines.end() || function.isModel ? Cell{"–"}
                    : own->side ? cellOf(cycleFigure(report, function, name))
                                : Cell{.text = "–", .reason = own->error});
    }
    row.push_back({withCommas(function.removedTransposes + function.foldedTransposes)});
    row.push_back({withCommas(opCount(function.before)) + " → " + withCommas(opCount(function.after))});
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table functionTableOf(const Report &report) {
  Table table = estimatedFunctions(report);
  if (llvm::none_of(report.functions, isMeasured))
    return table;
  const int place = isProfile(report) ? 1 : 2;
  table.columns.insert(table.columns.begin() + place, {measuredWord(*report.chip)});
  for (auto [row, function] : llvm::zip_equal(table.rows, report.functions))
    row.insert(row.begin() + place,
               isMeasured(function) ? cellOf(measuredFigures(function).front()) : timeCell({}));
  return table;
}

} // namespace

const SideView &FunctionView::side(std::string_view sideName) const {
  const auto found = report->profiled ? sides.begin() : std::ranges::find(sides, sideName, &SideView::name);
  assert(found != sides.end() && "the function has this side");
  return *found;
}

Badge FunctionView::badgeOf(const Node &node, std::string_view sideName, std::string_view base) const {
  if (node.layers.empty())
    return {.heat = node.removedTranspose ? 0 : heatOfOps(node, side(sideName), sideName == afterSide)};
  const RowCycles &own = side(sideName).rows;
  // A fused group is one node on every side.
  std::vector<int> rows = node.layers;
  for (const Layer &host : side(afterSide).report->layers)
    if (llvm::is_contained(node.layers, host.row))
      llvm::append_range(rows, host.fusedRows);
  const std::optional<int64_t> cycles = own.of(rows);
  if (!cycles)
    return {};
  std::optional<int64_t> earlier;
  if (sideName == afterSide && node.change != Change::Kept)
    earlier = side(base).rows.of(withReplacedGroups({node.layers.begin(), node.layers.end()}, report->before,
                                                    {side(base).report, side(afterSide).report}));
  const bool gained = earlier.value_or(0) > 0;
  // Both sides are shaded to one scale, so that a gain shows as a paler node.
  const int64_t most = std::max({int64_t{1}, side(base).rows.most, side(afterSide).rows.most});
  return {(gained ? roughly(*cycles) + " · " + amountChange(*earlier, *cycles)
                  : cyclesAndShare(*cycles, own.total)) +
              (isAssumed ? " · assumed" : ""),
          std::min(1.0, static_cast<double>(*cycles) / static_cast<double>(most))};
}

Badge FunctionView::badgeOfLine(std::string_view sideName, int line) const {
  const SideView &own = side(sideName);
  const auto found = own.lines.find(line);
  if (found == own.lines.end() || found->second.cycles <= 0)
    return {};
  const LineCycles &its = found->second;
  return {cyclesAndShare(its.cycles, own.rows.total) + ", most in " + causeName(its.cause),
          static_cast<double>(its.cycles) / static_cast<double>(own.mostInLine)};
}

FunctionView viewOf(const Report &report, const FunctionReport &function, const SitesByRow &sites) {
  // The layers of a log often can't be paired.
  const bool isUnpaired = report.isReplay && !function.isModel && function.before.layers.size() > 1;
  assert(!function.comparisons.empty() && function.comparisons.back().base == beforeSide);
  FunctionView view{.report = &function,
                    .name = nameOf(function.name, function.id),
                    .headline = headline(function, report.cpu),
                    .causes = causeSentences(function),
                    .warnings = warningsOf(function),
                    .isAssumed = !assumedMark(function).empty(),
                    .check = checkSentence(function.check),
                    .measurements = measurementNotes(function),
                    .figures = figureTable(function),
                    .figuresBySide = sideTable(function),
                    .variants = variantTable(function),
                    .layerRows = layerRowsOf(function, isUnpaired),
                    .kinds = kindTable(function)};
  std::vector<std::string> further = furtherResults(function, report.cpu);
  if (isMeasured(function)) {
    const std::optional<Cost> &cost = function.before.cost;
    const std::string time =
        function.profiled && cost && report.clock ? millisecondsOf(cost->cycles, report.clock) + " ms. " : "";
    const std::string estimate = std::exchange(view.headline, measuredHeadline(function)).text;
    further.insert(further.begin(), (cost ? "estimated: " : "") + time + estimate);
  }
  if (const std::string slowest = slowestRemaining(function); !slowest.empty())
    further.push_back("slowest now: " + slowest);
  view.subtitle = capitalized(llvm::join(further, " · "));
  // A baseline covers only some layers. If other layers changed too, the view opens on the whole change.
  const auto leader =
      std::ranges::find(function.baselines, function.comparisons.front().base, &Baseline::name);
  if (leader != function.baselines.end() &&
      (!leader->leads || (function.isModel && !coversAllChanges(function, *leader->side))))
    view.opening = function.comparisons.size() - 1;
  addSites(view.layerRows, sites, report.cpu);
  view.layers = layerTable(function, view.layerRows, function.profiled || isUnpaired, report.clock);
  view.layersCaption = function.profiled  ? "slowest first"
                       : isUnpaired       ? "before the change, as those after it can't be paired with them"
                       : function.isModel ? "largest change first"
                                          : "";
  view.changedLayers = std::ranges::count(view.layerRows, true, &LayerRow::changed);
  view.ops = opTable(function, view.changedOps);
  llvm::transform(function.changedUses, std::back_inserter(view.uses), useSentence);
  for (const std::string &side : sidesOf(function))
    view.sides.push_back(sideViewOf(function, side));
  view.chart = chartOf(view);

  using Notes = std::vector<std::string>;
  const auto noted = llvm::filter_to_vector(view.sides, std::mem_fn(&SideView::hasTotals));
  view.assumptions =
      gathered(noted, llvm::count_if(noted, [](const SideView &it) { return it.report->cost.has_value(); }),
               [](const SideReport &side) { return side.cost ? assumptionsOf(*side.cost) : Notes(); });
  view.missingCosts = gathered(view.sides, view.sides.size(), [](const SideReport &side) {
    return side.cost ? Notes() : Notes{"No cost: " + side.costError};
  });
  for (const Baseline &baseline : function.baselines)
    if (baseline.side)
      view.baselines.push_back(baseline.description);
    else
      view.missingBaselines.push_back("No " + baseline.name + " side: " + baseline.error);
  return view;
}

ReportView::ReportView(const Report &report)
    : source(report), title(titleOf(report)), summary(summarize(report)),
      functionTable(functionTableOf(report)), walkthrough(walkthroughOf(report)),
      passes(passTableOf(report, walkthrough)) {
  for (const FunctionReport &function : report.functions)
    functions.push_back(view::viewOf(report, function, sitesByRow(function, report.sites)));
  for (const WalkthroughStep &entry : walkthrough) {
    if (entry.whole < 0 || report.isReplay)
      continue;
    addRewrites(functions[entry.whole], entry);
    for (const Rewrite &rewrite : entry.rewrites)
      functions[entry.whole].rewrites.push_back(llvm::formatv("Line {0}, {1}: {2}{3}", rewrite.line,
                                                              entry.spec, gainAt(report, entry, rewrite),
                                                              llvm::join(rewrite.sentences, " ")));
  }
}

FunctionView ReportView::viewOf(const WalkthroughStep &step) const {
  SitesByRow sites = step.whole < 0 ? SitesByRow() : sitesByRow(source.functions[step.whole], source.sites);
  const std::string transform = transformStep(step.spec).name;
  // A layer that another step rewrote is not this step's.
  std::erase_if(sites, [&](const auto &it) {
    const Site *best = bestOf(it.second);
    return best && best->transform != transform;
  });
  FunctionView view = view::viewOf(source, *step.own, sites);
  addRewrites(view, step);
  return view;
}

} // namespace loupe::view

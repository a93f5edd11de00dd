#include "gui/model/Preview.h"

#include <algorithm>
#include <ranges>

namespace loupe::gui {
namespace {

using LineMaps = std::vector<std::shared_ptr<const LineMap>>;

LineSpan forwardThrough(const LineMaps &maps, LineSpan lines) {
  for (const auto &map : maps)
    lines = map->forward(lines);
  return lines;
}

LineSpan backwardThrough(const LineMaps &maps, LineSpan lines) {
  for (auto map = maps.rbegin(); map != maps.rend(); ++map)
    lines = (*map)->backward(lines);
  return lines;
}

LineSpan spanOf(const OpView &op) { return {op.range.line, std::max(op.range.line, op.range.endLine)}; }

const OpPair *innermostOp(const Graph &graph, std::optional<OpView> OpPair::*side, int line) {
  const OpPair *best = nullptr;
  for (const Node &node : graph.nodes)
    for (const OpPair &pair : node.ops) {
      const std::optional<OpView> &op = pair.*side;
      if (op && op->range.line <= line && line <= spanOf(*op).last &&
          (!best || op->range.begin > (best->*side)->range.begin))
        best = &pair;
    }
  return best;
}

/// The line of the after side that stands where a line of the base side stood.
int afterLineNear(const Comparison &comparison, int baseLine) {
  const auto row = std::ranges::find(comparison.diff, baseLine, &DiffLine::beforeLine);
  const auto next =
      std::find_if(row, comparison.diff.end(), [](const auto &line) { return line.afterLine > 0; });
  return next == comparison.diff.end() ? 0 : next->afterLine;
}

} // namespace

const FunctionReport *Preview::functionIn(const ReportPtr &report) const {
  return report && functionIndex < report->functions.size() ? &report->functions[functionIndex] : nullptr;
}

const view::FunctionView *Preview::viewIn(const ReportPtr &report) const {
  return functionIn(report) ? &report->shown.functions[functionIndex] : nullptr;
}

std::shared_ptr<const Comparison> Preview::comparison() const {
  const ReportPtr &report = results.graphs ? results.graphs : results.report;
  const FunctionReport *shown = functionIn(report);
  if (!shown)
    return nullptr;
  return {report, &shown->comparisons[std::min(comparisonIndex, shown->comparisons.size() - 1)]};
}

const Graph *Preview::graph() const {
  const auto shown = comparison();
  return shown && shown->graph ? &*shown->graph : nullptr;
}

bool Preview::awaits(Stage stage) const {
  return results.report && std::ranges::count(results.report->pending, stage) > 0;
}

Check Preview::check() const {
  if (const FunctionReport *checked = functionIn(results.checked);
      differsOnBoard() && (!checked || checked->check.verdict != Verdict::Different))
    return function()->check;
  if (results.checked && results.checked->failure)
    return {.cause = results.checked->failure->message};
  const FunctionReport *checked = functionIn(results.checked);
  return checked ? checked->check : Check{};
}

Report Preview::merged() const {
  Report whole = *results.report;
  Preview each = *this;
  for (each.functionIndex = 0; each.functionIndex < whole.functions.size(); ++each.functionIndex) {
    FunctionReport &target = whole.functions[each.functionIndex];
    target.check = each.check();
    if (const FunctionReport *drawn = each.functionIn(results.graphs))
      target.comparisons = drawn->comparisons;
    if (const FunctionReport *compared = each.functionIn(results.variants))
      target.variants = compared->variants;
  }
  return whole;
}

Focus Preview::focusOnOps(const std::vector<OpPair> &ops) const {
  const auto shown = comparison();
  std::vector<LineSpan> base;
  std::vector<LineSpan> after;
  for (const OpPair &pair : ops) {
    if (pair.before)
      base.push_back(spanOf(*pair.before));
    if (pair.after)
      after.push_back(spanOf(*pair.after));
  }
  Focus focus;
  focus.sides[shown->base] = LineSet(base);
  focus.sides[afterSide] = LineSet(after);

  // Ops that the user did not write lead to the op that they were made from.
  std::vector<LineSpan> written;
  if (shown->base == beforeSide && !base.empty()) {
    written = focus.on(beforeSide).spans();
  } else if (!toAfter.empty()) {
    if (const int line = after.empty() && !base.empty() ? afterLineNear(*shown, base.front().first) : 0)
      after.push_back({line, line});
    for (const LineSpan &span : after)
      written.push_back(backwardThrough(toAfter, span));
    if (shown->base != beforeSide)
      focus.sides[beforeSide] = LineSet(written);
  }
  for (LineSpan &span : written)
    span = backwardThrough(toBefore, span);
  focus.source = LineSet(written);
  return focus;
}

Focus Preview::focusOnLayer(int row) const {
  Focus focus;
  for (const view::SideView &side : functionView()->sides) {
    std::vector<LineSpan> spans;
    for (const Layer &layer : side.report->layers)
      if (layer.row == row)
        spans.push_back({layer.range.line, layer.range.endLine});
    focus.sides[side.name] = LineSet(spans);
  }
  std::vector<LineSpan> written = focus.on(beforeSide).spans();
  for (LineSpan &span : written)
    span = backwardThrough(toBefore, span);
  focus.source = LineSet(written);
  return focus;
}

Focus Preview::focusOnLine(const std::string &side, int line) const {
  if (!function() || line <= 0)
    return {};
  Preview holder = *this;
  const std::vector<Comparison> &all = function()->comparisons;
  if (const auto based = std::ranges::find(all, side, &Comparison::base); based != all.end())
    holder.comparisonIndex = based - all.begin();

  const auto member = side == afterSide ? &OpPair::after : &OpPair::before;
  OpPair bare;
  bare.*member = OpView{.range = {.line = line, .endLine = line}};
  const OpPair *op = holder.graph() ? innermostOp(*holder.graph(), member, line) : nullptr;
  Focus focus = holder.focusOnOps({op ? *op : bare});
  if (side == beforeSide && focus.on(afterSide).empty() && !toAfter.empty())
    focus.sides[afterSide] = LineSet({forwardThrough(toAfter, focus.on(beforeSide).spans().front())});
  return focus;
}

Focus Preview::focusOnSource(int line) const {
  return focusOnLine(beforeSide, forwardThrough(toBefore, {line, line}).first);
}

std::optional<size_t> Preview::layerIn(const Focus &focus) const {
  if (!function())
    return std::nullopt;
  const std::vector<view::LayerRow> &rows = functionView()->layerRows;
  for (const view::SideView &side : functionView()->sides)
    for (const Layer &layer : side.report->layers)
      for (const LineSpan span : focus.on(side.name).spans())
        if (span.first <= layer.range.endLine && layer.range.line <= span.last)
          if (const auto row =
                  std::ranges::find(rows, layer.row, [](const auto &it) { return it.layer->row; });
              row != rows.end())
            return row - rows.begin();
  return std::nullopt;
}

view::Badge Preview::badgeAtSource(int line) const {
  const LineSpan before = forwardThrough(toBefore, {line, line});
  // A line that an earlier step rewrote has no cycles of its own.
  const std::optional<size_t> index = functionAtSource(line);
  if (!index || before.first != before.last)
    return {};
  return results.report->shown.functions[*index].badgeOfLine(beforeSide, before.first);
}

std::optional<size_t> Preview::functionAtSource(int line) const {
  if (!results.report)
    return std::nullopt;
  const int before = forwardThrough(toBefore, {line, line}).first;
  const std::vector<FunctionReport> &functions = results.report->functions;
  std::optional<size_t> nearest;
  for (size_t index = 0; index < functions.size(); ++index)
    if (functions[index].line <= before && (!nearest || functions[index].line > functions[*nearest].line))
      nearest = index;
  return nearest;
}

} // namespace loupe::gui

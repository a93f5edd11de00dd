#include "view/View.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/FormatVariadic.h>

namespace loupe::view {
namespace {

SideView sideViewOf(const FunctionReport &function, const std::string &name) {
  const SideReport &report = sideOf(function, name);
  SideView side{.name = name, .label = sideLabel(function, name), .report = &report};
  side.title = side.label + " · " + counted(opCount(report), "op");
  for (const Metric &metric : report.metrics)
    side.title += " · " + withCommas(metric.value) + " " + metric.name;
  if (report.cost) {
    side.title += " · " + counted(report.cost->cycles, "cycle");
    side.shares = sharesOf(*report.cost);
  }
  return side;
}

/// Each note once, with its sides unless it holds for `all` of them.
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

Cell cellOf(const Figure &figure) {
  return {figure.value, figure.tone, figure.tone == Tone::Unknown ? figure.note : ""};
}

Table functionTableOf(const Report &report) {
  std::set<std::string> baselines;
  for (const FunctionReport &function : report.functions)
    for (const Baseline &baseline : function.baselines)
      if (baseline.side)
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
    for (const std::string &name : baselines) {
      const auto own = std::ranges::find(function.baselines, name, &Baseline::name);
      row.push_back(own == function.baselines.end() ? Cell{"–"}
                    : own->side                     ? cellOf(cycleFigure(report, function, name))
                                                    : Cell{.text = "–", .reason = own->error});
    }
    row.push_back({withCommas(function.removedTransposes)});
    row.push_back({withCommas(opCount(function.before)) + " → " + withCommas(opCount(function.after))});
    table.rows.push_back(std::move(row));
  }
  return table;
}

} // namespace

const SideView &FunctionView::side(std::string_view sideName) const {
  const auto found = std::ranges::find(sides, sideName, &SideView::name);
  assert(found != sides.end() && "the function has this side");
  return *found;
}

FunctionView viewOf(const FunctionReport &function, std::string_view cpu) {
  assert(!function.comparisons.empty() && function.comparisons.back().base == beforeSide);
  FunctionView view{.report = &function,
                    .name = nameOf(function.name, function.id),
                    .headline = headline(function, cpu),
                    .check = checkSentence(function.check),
                    .figures = figureTable(function),
                    .figuresBySide = sideTable(function),
                    .variants = variantTable(function)};
  view.ops = opTable(function, view.changedOps);
  llvm::transform(function.changedUses, std::back_inserter(view.uses), useSentence);
  for (const std::string &side : sidesOf(function))
    view.sides.push_back(sideViewOf(function, side));

  using Notes = std::vector<std::string>;
  view.assumptions = gathered(
      view.sides, llvm::count_if(view.sides, [](const SideView &it) { return it.report->cost.has_value(); }),
      [](const SideReport &side) { return side.cost ? side.cost->assumptions : Notes(); });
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
    : source(report), title(report.otherFile.empty() ? report.file : report.file + " → " + report.otherFile),
      summary(summarize(report)), functionTable(functionTableOf(report)), stops(stopsOf(report)) {
  for (const FunctionReport &function : report.functions)
    functions.push_back(viewOf(function, report.cpu));
  for (const Stop &stop : stops)
    for (const Rewrite &rewrite : stop.rewrites)
      if (stop.whole >= 0)
        functions[stop.whole].rewrites.push_back(
            llvm::formatv("Line {0}, {1}: {2}", rewrite.line, stop.spec, llvm::join(rewrite.sentences, " ")));
}

} // namespace loupe::view

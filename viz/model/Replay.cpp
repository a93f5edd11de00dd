#include "viz/model/Replay.h"

#include "viz/model/Phrases.h"
#include "viz/model/Summary.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace loupe::view {
namespace {

std::vector<Cell> idleRow(llvm::ArrayRef<Step> idle, size_t columns) {
  constexpr size_t mostBytes = 30;
  llvm::SetVector<llvm::StringRef> names;
  for (const Step &step : idle)
    names.insert(step.spec);
  std::vector<Cell> row(columns);
  const std::string all = llvm::join(names, ", ");
  row[0] = {all.size() <= mostBytes || names.size() == 1 ? all : names.front().str() + ", …", Tone::Muted};
  row[1] = {std::to_string(idle.front().line), Tone::Muted};
  row.back() = {idle.size() == 1 ? "changed nothing" : withCommas(std::ssize(idle)) + " changed nothing",
                Tone::Muted, all};
  return row;
}

std::vector<Cell> rowOf(const Report &report, const WalkthroughStep &entry) {
  std::vector<Cell> row = {{.text = entry.spec, .isName = true},
                           {std::to_string(entry.step->line)},
                           {.text = entry.function, .isName = true}};
  if (!entry.own) {
    row.insert(row.end(), {{"–"}, {"–"}, {"–"}, {entry.rewritten, Tone::Muted}});
    return row;
  }
  const FunctionReport &function = *entry.own;
  const Figure change = cycleFigure(report, function, beforeSide),
               check = checkFigure(report, function.check);
  const std::optional<Cost> &cost = function.after.cost;
  row.push_back({withCommas(opCount(function.after))});
  row.push_back(cost ? Cell{withCommas(cost->cycles) + assumedMark(function)}
                     : Cell{.text = "–", .reason = function.after.costError});
  row.push_back(cost && function.before.cost ? Cell{change.value, change.tone} : Cell{"–"});
  row.push_back({check.value, check.tone, check.note});
  return row;
}

} // namespace

PassTable passTableOf(const Report &report, llvm::ArrayRef<WalkthroughStep> walkthrough) {
  if (!report.isReplay)
    return {};
  PassTable passes{{{{"pass"},
                     {.title = "log line", .rank = 2},
                     {.title = "function", .isText = true, .rank = 1},
                     {.title = "ops", .rank = 2},
                     {"cycles"},
                     {"change"},
                     {.title = "results", .isText = true}}}};
  llvm::ArrayRef<Step> idle = report.idleSteps;
  const auto foldIdleBefore = [&](int number) {
    const llvm::ArrayRef<Step> run = idle.take_while([&](const Step &it) { return it.number < number; });
    idle = idle.drop_front(run.size());
    if (run.empty())
      return;
    passes.table.rows.push_back(idleRow(run, passes.table.columns.size()));
    passes.steps.push_back(-1);
  };
  for (const auto &[index, entry] : llvm::enumerate(walkthrough)) {
    if (!entry.step)
      continue;
    foldIdleBefore(entry.step->number);
    passes.table.rows.push_back(rowOf(report, entry));
    passes.steps.push_back(static_cast<int>(index));
  }
  foldIdleBefore(INT_MAX);
  return passes;
}

} // namespace loupe::view

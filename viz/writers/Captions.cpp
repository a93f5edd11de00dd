#include "viz/writers/Captions.h"

#include "report/Phrases.h"
#include "report/Shorten.h"

#include <algorithm>

namespace loupe::viz {
namespace {

std::string asCaption(std::string_view text) { return printable(shortened(text, 150)); }

} // namespace

std::array<Panel, 2> panelsOf(const Comparison &comparison) {
  return {Panel{comparison.base, Change::Added, &Node::beforeLabel, &OpPair::before},
          Panel{Side::After, Change::Removed, &Node::afterLabel, &OpPair::after}};
}

std::string functionTitle(const FunctionReport &function) {
  return "@" + asCaption(function.name) + ": " +
         std::string(sideLabel(function, function.comparisons.front().base)) + " → after";
}

std::vector<std::string> functionCaption(const FunctionReport &function, std::string_view cpu) {
  std::vector<std::string> lines{printable(headline(function, cpu))};
  if (function.stock)
    lines.emplace_back("Stock is what MLIR's own vectorizer makes of the function.");
  if (function.check.verdict != Verdict::Unchecked)
    lines.push_back(asCaption(checkSentence(function.check)));
  if (const Comparison &comparison = function.comparisons.front(); !comparison.graph)
    lines.push_back(asCaption("No graph: " + comparison.graphError));
  return lines;
}

std::string panelTitle(const FunctionReport &function, Side side) {
  const SideReport &figures = function.side(side);
  return std::string(sideLabel(function, side)) + " · " + counted(opCount(figures), "op") +
         (figures.multiplications ? " · " + counted(*figures.multiplications, "multiplication") : "") +
         (figures.cost ? " · " + counted(figures.cost->cycles, "cycle") : "");
}

std::string emptyReportCaption(const Report &report) {
  return asCaption(report.failure ? report.failure->message : "No function changed in " + report.file);
}

bool showsCycles(const Report &report) {
  return std::ranges::any_of(report.functions, [](const FunctionReport &function) {
    return function.after.cost || function.side(function.comparisons.front().base).cost;
  });
}

} // namespace loupe::viz

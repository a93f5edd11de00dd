#include "viz/writers/Captions.h"

#include "support/text/Shorten.h"

#include <algorithm>

namespace loupe::viz {
namespace {

std::string asCaption(std::string_view text) { return printable(shortened(text, 150)); }

} // namespace

std::vector<std::pair<GraphSide, std::string>> panelsOf(const view::FunctionView &function,
                                                        const Comparison &comparison) {
  std::vector panels{std::pair(GraphSide::Before, function.side(comparison.base).title)};
  if (!function.report->profiled)
    panels.emplace_back(GraphSide::After, function.side(afterSide).title);
  return panels;
}

std::string functionTitle(const view::FunctionView &function, const Comparison &comparison) {
  if (function.report->profiled)
    return asCaption(function.name);
  return asCaption(function.name) + ": " + function.side(comparison.base).label + " → after";
}

std::vector<view::Toned> functionCaption(const view::FunctionView &function, const Comparison &comparison) {
  std::vector<view::Toned> lines{{printable(function.headline.text)}};
  if (!function.subtitle.empty())
    lines.push_back({printable(function.subtitle)});
  for (const std::string &baseline : function.baselines)
    lines.push_back({baseline, view::Tone::Muted});
  for (const std::string &use : function.uses)
    lines.push_back({asCaption(use), view::Tone::Muted});
  if (function.report->check.verdict != Verdict::Unchecked)
    lines.push_back({asCaption(function.check.text), function.check.tone});
  if (!comparison.graph)
    lines.push_back({asCaption("No graph: " + comparison.graphError), view::Tone::Muted});
  return lines;
}

std::string emptyReportCaption(const view::ReportView &report) {
  return asCaption(report.summary.untouched ? "No function changed in " + report.title
                                            : report.summary.sentence);
}

bool showsCycles(const view::ReportView &report) {
  return llvm::is_contained(report.summary.footnotes, view::estimateCaveat);
}

} // namespace loupe::viz

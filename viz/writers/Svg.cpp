#include "support/text/Numbers.h"
#include "support/text/Shorten.h"
#include "viz/writers/Captions.h"
#include "viz/writers/Style.h"
#include "viz/writers/Writers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

#include <cmath>

namespace loupe::viz {
namespace {

using llvm::formatv;

constexpr double pageMargin = 24;
constexpr double panelGap = 20;
constexpr double panelPadding = 10;
constexpr double panelTitleHeight = 30;
constexpr double minLegendWidth = 600;
/// An upper bound on a proportional font's mean advance, as a share of its size.
constexpr double proseAdvance = 0.6;

std::string xmlText(std::string_view text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(printable(text), stream);
  return escaped;
}

std::string number(double value) {
  return llvm::StringRef(formatv("{0:F2}", value).str()).rtrim('0').rtrim('.').str();
}

std::string coordinates(Point point) { return number(point.x) + "," + number(point.y); }

/// The place of a removed transpose is outlined where an op beside it is still there to say which place.
bool leavesGhost(const Graph &graph, const Node &node, const Panel &panel) {
  return node.removedTranspose && llvm::any_of(graph.edges, [&](const Edge &edge) {
           const Node &from = graph.nodes[edge.from];
           const Node &to = graph.nodes[edge.to];
           return (&from == &node || &to == &node) && !((&from == &node ? to : from).*panel.label).empty();
         });
}

/// The left end and the width of what a panel shows: the whole graph, unless a third of that would be blank.
std::pair<double, double> extentOf(const Graph &graph, const Panel &panel) {
  double left = graph.width;
  double right = 0;
  const auto cover = [&](double x, double width) {
    left = std::min(left, x - panelPadding);
    right = std::max(right, x + width + panelPadding);
  };
  for (const Node &node : graph.nodes)
    if (!(node.*panel.label).empty() || leavesGhost(graph, node, panel))
      cover(node.box.x, node.box.width);
  for (const Region &region : graph.regions)
    if (region.change != panel.hidden)
      cover(region.box.x, region.box.width);
  for (const Edge &edge : graph.edges)
    if (edge.change != panel.hidden)
      for (Point point : edge.path)
        cover(point.x, 0);
  if (right < left || right - left > graph.width * 2 / 3)
    return {0, graph.width};
  return {left, right - left};
}

/// "5 kept". Says so where all of them are constants, which a reader would look for in vain.
std::string legendWords(const Comparison &comparison, Change change) {
  const int64_t counts[] = {comparison.kept, comparison.changed, comparison.added,
                            comparison.removed - comparison.removedTransposes};
  const int64_t count = counts[static_cast<int>(change)];
  const bool drawn = llvm::any_of(comparison.graph->nodes, [&](const Node &node) {
    return !node.removedTranspose &&
           (node.opCount > std::ssize(node.ops) ||
            llvm::any_of(node.ops, [&](const OpPair &op) { return op.change == change; }));
  });
  const std::string name = " " + std::string(styleOf(change).name);
  if (count > 0 && !drawn)
    return counted(count, "constant") + name;
  return (change == Change::Removed && comparison.removedTransposes > 0 ? counted(count, "other")
                                                                        : withCommas(count)) +
         name;
}

class SvgWriter {
public:
  std::string write(const view::ReportView &report, const std::string &base) && {
    if (report.functions.empty())
      addProse(emptyReportCaption(report), 15, inkColour);
    for (const view::FunctionView &function : report.functions) {
      const std::vector<Comparison> &all = function.report->comparisons;
      const auto chosen = std::ranges::find(all, base, &Comparison::base);
      addFunction(function, chosen == all.end() ? all[function.opening] : *chosen);
    }
    if (!report.functions.empty())
      addProse("Constants and arguments stand in their users' labels. The counts include constants.", 12,
               faintInkColour);
    if (showsCycles(report))
      addProse(view::estimateCaveat, 12, faintInkColour);
    return formatv("<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
                   "font-family='Inter, Helvetica, Arial, sans-serif' role='img'>\n<title>{2}</title>\n"
                   "<rect width='100%' height='100%' fill='#ffffff'/>\n{3}</svg>\n",
                   number(std::ceil(right + pageMargin)), number(std::ceil(y + pageMargin)),
                   xmlText("Dataflow of " + report.title), body);
  }

private:
  std::string body;
  llvm::raw_string_ostream out{body};
  /// The bottom and the right end of what is drawn so far.
  double y = pageMargin - 6;
  double right = 0;

  /// Returns where the text ends at the latest.
  double drawProse(Point start, std::string_view text, double size, std::string_view colour,
                   bool bold = false) {
    out << formatv("<text x='{0}' y='{1}' font-size='{2}' fill='{3}'{4}>{5}</text>\n", number(start.x),
                   number(start.y), number(size), colour, bold ? " font-weight='bold'" : "", xmlText(text));
    return start.x + proseAdvance * size * columnsOf(text);
  }

  void addProse(std::string_view text, double size, std::string_view colour, bool bold = false) {
    y += size * 1.5;
    right = std::max(right, drawProse({pageMargin, y - size * 0.3}, text, size, colour, bold));
  }

  void addFunction(const view::FunctionView &function, const Comparison &comparison) {
    addProse(functionTitle(function, comparison), 20, inkColour, /*bold=*/true);
    for (const auto &[index, line] : llvm::enumerate(functionCaption(function, comparison)))
      addProse(line, index == 0 ? 16 : 13, index == 0 ? inkColour : faintInkColour);
    y += 12;
    if (!comparison.graph)
      return;

    const Graph &graph = *comparison.graph;
    const double height = panelTitleHeight + graph.height + 2 * panelPadding;
    double x = pageMargin;
    for (const Panel &panel : panelsOf(function, comparison)) {
      const auto [left, shown] = extentOf(graph, panel);
      const std::string title = function.side(panel.side).title;
      const double width = std::max(shown + 2 * panelPadding, 24 + proseAdvance * 14 * columnsOf(title));
      drawBox({x, y, width, height}, 8, formatv("fill='none' stroke='{0}'", ruleColour));
      drawProse({x + 12, y + 22}, title, 14, inkColour, /*bold=*/true);
      drawGraph(function, comparison, panel,
                {std::round(x + (width - shown) / 2 - left), y + panelTitleHeight + panelPadding});
      right = std::max(right, x + width);
      x += width + panelGap;
    }
    y += height;
    if (!function.report->profiled)
      addLegend(comparison);
  }

  void addLegend(const Comparison &comparison) {
    const double rowEnd = std::max(right, minLegendWidth);
    double x = pageMargin + 6;
    y += 18;
    const auto addEntry = [&](const std::string &words, llvm::function_ref<void(Box)> drawSample) {
      if (x + 36 + proseAdvance * 12 * columnsOf(words) > rowEnd) {
        x = pageMargin + 6;
        y += 28;
      }
      drawSample({x, y, 28, 16});
      x = drawProse({x + 36, y + 12}, words, 12, inkColour) + 14;
      right = std::max(right, x - 14);
    };
    const auto addStyle = [&](const NodeStyle &style, const std::string &words, bool folded = false) {
      addEntry(words, [&](Box box) { drawShape(box, style, folded); });
    };
    if (comparison.removedTransposes > 0)
      addStyle(removedTransposeStyle, counted(comparison.removedTransposes, removedTransposeStyle.name));
    for (Change change : {Change::Kept, Change::Changed, Change::Added, Change::Removed})
      addStyle(styleOf(change), legendWords(comparison, change));
    if (llvm::any_of(comparison.graph->nodes, [](const Node &node) { return !node.group.empty(); }))
      addStyle(styleOf(Change::Kept), "folded ops", /*folded=*/true);
    for (const auto &[kind, words] : {std::pair(EdgeKind::LoopCarried, "carried to the next trip"),
                                      std::pair(EdgeKind::Memory, "written, then read")})
      if (llvm::any_of(comparison.graph->edges, [&](const Edge &edge) { return edge.kind == kind; }))
        addEntry(words, [&](Box box) {
          const Point start{box.x, box.y + 8};
          const Point end{box.x + 22, box.y + 8};
          drawEdge({.kind = kind, .path = {start, start, end, end}, .tip = {end.x + 6, end.y}});
        });
    y += 28;
  }

  void drawGraph(const view::FunctionView &function, const Comparison &comparison, const Panel &panel,
                 Point corner) {
    const Graph &graph = *comparison.graph;
    out << formatv("<g transform='translate({0})' font-size='{1}' "
                   "font-family='DejaVu Sans Mono, Menlo, Consolas, monospace'>\n",
                   coordinates(corner), number(labelFont.size));
    for (const Region &region : graph.regions)
      if (region.change != panel.hidden)
        drawRegion(region);

    for (const Edge &edge : graph.edges)
      if (edge.change != panel.hidden)
        drawEdge(edge);
    for (const Node &node : graph.nodes)
      if (!(node.*panel.label).empty())
        drawNode(node, panel, function.badgeOf(node, panel.side, comparison.base));
      else if (leavesGhost(graph, node, panel))
        drawGhost(node);
    out << "</g>\n";
  }

  void drawBox(Box box, double radius, const std::string &paint) {
    out << formatv("<rect x='{0}' y='{1}' width='{2}' height='{3}' rx='{4}' {5}/>\n", number(box.x),
                   number(box.y), number(box.width), number(box.height), number(radius), paint);
  }

  void drawCentred(Point baseline, std::string_view text, std::string_view colour, bool bold) {
    out << formatv("<text x='{0}' y='{1}' text-anchor='middle' fill='{2}'{3}>{4}</text>\n",
                   number(baseline.x), number(baseline.y), colour, bold ? " font-weight='bold'" : "",
                   xmlText(text));
  }

  void drawRegion(const Region &region) {
    drawBox(region.box, 8,
            formatv("fill='{0}' fill-opacity='0.03' stroke='{0}'{1}", regionColour(region.change),
                    styleOf(region.change).dashed ? " stroke-dasharray='5 3'" : ""));
    drawProse({region.box.x + 8, region.box.y + 15}, region.label, labelFont.size, faintInkColour);
  }

  void drawEdge(const Edge &edge) {
    constexpr const char *dashes[] = {"", " stroke-dasharray='6 3'",
                                      " stroke-dasharray='1.5 3' stroke-linecap='round'"};
    const std::string_view colour = edgeColour(edge.change);
    out << "<path d='M" << coordinates(edge.path.front()) << " C";
    llvm::interleave(llvm::map_range(llvm::drop_begin(edge.path), coordinates), out, " ");
    out << formatv("' fill='none' stroke='{0}' stroke-width='1.2'{1}/>\n", colour,
                   dashes[static_cast<int>(edge.kind)]);

    const Point base = edge.path.back();
    const double scale = 3 / std::max(1.0, std::hypot(edge.tip.x - base.x, edge.tip.y - base.y));
    const Point across{(base.y - edge.tip.y) * scale, (edge.tip.x - base.x) * scale};
    out << formatv("<polygon points='{0} {1} {2}' fill='{3}'/>\n", coordinates(edge.tip),
                   coordinates({base.x + across.x, base.y + across.y}),
                   coordinates({base.x - across.x, base.y - across.y}), colour);
  }

  void drawShape(Box box, const NodeStyle &style, bool folded) {
    const std::string paint =
        formatv("fill='{0}' stroke='{1}' stroke-width='{2}'{3}", style.fill, style.stroke,
                number(style.strokeWidth), style.dashed ? " stroke-dasharray='5 3'" : "");
    if (folded)
      drawBox({box.x + 3, box.y + 3, box.width, box.height}, 5, paint);
    drawBox(box, 5, paint);
    if (style.marker.empty())
      return;
    out << formatv("<circle cx='{0}' cy='{1}' r='7' fill='{2}'/>\n<g font-size='12'>", number(box.x),
                   number(box.y), style.stroke);
    drawCentred({box.x, box.y + 4}, style.marker, "#ffffff", /*bold=*/true);
    out << "</g>\n";
  }

  void drawNode(const Node &node, const Panel &panel, const view::Badge &badge) {
    const NodeStyle &style = styleOf(node);
    out << "<g class='" << (node.removedTranspose ? "removed-transpose" : style.name) << "'>";
    if (const std::optional<OpView> &view = node.ops.front().*panel.view; view && node.opCount == 1)
      out << formatv("<title>line {0}: {1}</title>", view->range.line, xmlText(view->text));
    drawShape(node.box, style, !node.group.empty());
    if (badge.heat > 0)
      drawBox(node.box, 5,
              formatv("fill='{0}' fill-opacity='{1}'", heatColour, number(fullHeat * badge.heat)));
    std::vector<std::string> label = node.*panel.label;
    if (!badge.text.empty())
      label.push_back(badge.text);
    const double top = node.box.y + (node.box.height - label.size() * labelFont.lineHeight) / 2;
    for (const auto &[index, line] : llvm::enumerate(label))
      drawCentred({node.box.x + node.box.width / 2, top + index * labelFont.lineHeight + 11.5}, line,
                  index == 0 ? style.ink : style.faintInk, index == 0);
    out << "</g>\n";
  }

  void drawGhost(const Node &node) {
    const std::string_view red = removedTransposeStyle.fill;
    drawBox(node.box, 5,
            formatv("fill='#ffffff' fill-opacity='0.75' stroke='{0}' stroke-dasharray='5 3'", red));
    drawCentred({node.box.x + node.box.width / 2, node.box.y + node.box.height / 2 + 4},
                node.beforeLabel.back(), red, /*bold=*/false);
  }
};

} // namespace

std::string writeSvg(const view::ReportView &report, const std::string &base) {
  return SvgWriter().write(report, base);
}

} // namespace loupe::viz

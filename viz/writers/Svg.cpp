#include "support/text/Numbers.h"
#include "support/text/Shorten.h"
#include "viz/writers/Captions.h"
#include "viz/writers/Writers.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

#include <charconv>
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
  std::array<char, 32> digits{};
  const char *end = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, 2).ptr;
  return llvm::StringRef(digits.data(), end - digits.data()).rtrim('0').rtrim('.').str();
}

std::string coordinates(Point point) { return number(point.x) + "," + number(point.y); }

/// Returns the left end and the width of a panel. It is cropped only if a third of it would be blank.
std::pair<double, double> extentOf(const Graph &graph, GraphSide side) {
  double left = graph.width;
  double right = 0;
  const auto cover = [&](double x, double width) {
    left = std::min(left, x - panelPadding);
    right = std::max(right, x + width + panelPadding);
  };
  for (const Node &node : graph.nodes)
    if (!drawNode(side, node, graph).empty())
      cover(node.box.x, node.box.width);
  for (const Region &region : graph.regions)
    if (isShownOn(side, region.change))
      cover(region.box.x, region.box.width);
  for (const Edge &edge : graph.edges)
    if (isShownOn(side, edge.change))
      for (Point point : edge.path)
        cover(point.x, 0);
  if (right < left || right - left > graph.width * 2 / 3)
    return {0, graph.width};
  return {left, right - left};
}

int64_t transposesOf(const Comparison &comparison) {
  return comparison.removedTransposes + comparison.foldedTransposes;
}

/// Returns "5 kept", or "5 constants kept" if they are all constants, since those have no nodes.
std::string legendWords(const Comparison &comparison, Change change) {
  const int64_t counts[] = {comparison.kept, comparison.changed, comparison.added,
                            comparison.removed - transposesOf(comparison)};
  const int64_t count = counts[static_cast<int>(change)];
  const bool drawn = llvm::any_of(comparison.graph->nodes, [&](const Node &node) {
    return !node.removedTranspose &&
           (node.opCount > std::ssize(node.ops) ||
            llvm::any_of(node.ops, [&](const OpPair &op) { return op.change == change; }));
  });
  const std::string name = " " + std::string(styleOf(change).name);
  if (count > 0 && !drawn)
    return counted(count, "constant") + name;
  return (change == Change::Removed && transposesOf(comparison) > 0 ? counted(count, "other")
                                                                    : withCommas(count)) +
         name;
}

class SvgWriter {
public:
  std::string write(const view::ReportView &report, const std::string &base) && {
    if (report.functions.empty())
      addProse(emptyReportCaption(report), 15, palette::ink);
    for (const view::FunctionView &function : report.functions) {
      const std::vector<Comparison> &all = function.report->comparisons;
      const auto chosen = std::ranges::find(all, base, &Comparison::base);
      addFunction(function, chosen == all.end() ? all[function.opening] : *chosen);
    }
    if (!report.functions.empty())
      addProse("Constants and arguments appear in the labels of their users. The counts include constants.",
               12, palette::soft);
    if (showsCycles(report))
      addProse(view::estimateCaveat, 12, palette::soft);
    return formatv(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
        "font-family='Inter, Helvetica, Arial, sans-serif' font-size='{4}' role='img'>\n<title>{2}</title>\n"
        "<rect width='100%' height='100%' fill='#ffffff'/>\n{3}</svg>\n",
        number(std::ceil(right + pageMargin)), number(std::ceil(y + pageMargin)),
        xmlText("Dataflow of " + report.title), body, number(labelFont.size));
  }

private:
  std::string body;
  llvm::raw_string_ostream out{body};
  /// The bottom and the right end of what is drawn so far.
  double y = pageMargin - 6;
  double right = 0;

  /// Returns an upper bound on the right end of the text.
  double drawProse(Point start, std::string_view text, double size, const Colour &colour, bool bold = false) {
    out << formatv("<text x='{0}' y='{1}' font-size='{2}' fill='{3}'{4}>{5}</text>\n", number(start.x),
                   number(start.y), number(size), hexColour(colour.light), bold ? " font-weight='bold'" : "",
                   xmlText(text));
    return start.x + proseAdvance * size * columnsOf(text);
  }

  void addProse(std::string_view text, double size, const Colour &colour, bool bold = false) {
    y += size * 1.5;
    right = std::max(right, drawProse({pageMargin, y - size * 0.3}, text, size, colour, bold));
  }

  void addFunction(const view::FunctionView &function, const Comparison &comparison) {
    addProse(functionTitle(function, comparison), 20, palette::ink, /*bold=*/true);
    for (const auto &[index, line] : llvm::enumerate(functionCaption(function, comparison)))
      addProse(line.text, index == 0 ? 16 : 13, inkOf(line.tone));
    y += 12;
    if (!comparison.graph)
      return;

    const Graph &graph = *comparison.graph;
    const double height = panelTitleHeight + graph.height + 2 * panelPadding;
    double x = pageMargin;
    for (const auto &[side, title] : panelsOf(function, comparison)) {
      const auto [left, shown] = extentOf(graph, side);
      const double width = std::max(shown + 2 * panelPadding, 24 + proseAdvance * 14 * columnsOf(title));
      addShapes({{Shape::Rect, {.stroke = &palette::region}, {x, y, width, height}, 8}});
      drawProse({x + 12, y + 22}, title, 14, palette::ink, /*bold=*/true);
      addGraph(function, comparison, side,
               {std::round(x + (width - shown) / 2 - left), y + panelTitleHeight + panelPadding});
      right = std::max(right, x + width);
      x += width + panelGap;
    }
    y += height;
    if (!function.report->profiled)
      addLegend(comparison);
  }

  void addLegend(const Comparison &comparison) {
    std::vector<LegendEntry> legend;
    if (transposesOf(comparison) > 0)
      legend.emplace_back(counted(transposesOf(comparison), removedTransposeStyle.name),
                          drawSample(removedTransposeStyle));
    for (Change change : {Change::Kept, Change::Changed, Change::Added, Change::Removed})
      legend.emplace_back(legendWords(comparison, change), drawSample(styleOf(change)));
    llvm::append_range(legend, legendOf(*comparison.graph, /*withNodeStyles=*/false));

    const double rowEnd = std::max(right, minLegendWidth);
    double x = pageMargin + 6;
    y += 18;
    for (const auto &[words, sample] : legend) {
      if (x + 36 + proseAdvance * 12 * columnsOf(words) > rowEnd) {
        x = pageMargin + 6;
        y += 28;
      }
      addShapes(sample, {x - sampleBox.x, y - sampleBox.y});
      x = drawProse({x + 36, y + 12}, words, 12, palette::ink) + 14;
      right = std::max(right, x - 14);
    }
    y += 28;
  }

  void addGraph(const view::FunctionView &function, const Comparison &comparison, GraphSide side,
                Point corner) {
    const Graph &graph = *comparison.graph;
    out << formatv(
        "<g transform='translate({0})' font-family='DejaVu Sans Mono, Menlo, Consolas, monospace'>\n",
        coordinates(corner));
    for (const Region &region : graph.regions)
      addShapes(drawRegion(side, region), centreOf(region.box));
    for (const Edge &edge : graph.edges)
      addShapes(drawEdge(side, edge));
    for (const Node &node : graph.nodes) {
      const std::optional<OpView> &op =
          side == GraphSide::Before ? node.ops.front().before : node.ops.front().after;
      addShapes(drawNode(side, node, graph, badgeOn(side, node, function, comparison.base)),
                centreOf(node.box), isGhostOn(side, node, graph) ? "ghost" : cssClassOf(styleOf(node)),
                op && node.opCount == 1 ? formatv("line {0}: {1}", op->range.line, op->text).str() : "");
    }
    out << "</g>\n";
  }

  void addShapes(const Shapes &shapes, Point origin = {}, const std::string &cssClass = "",
                 const std::string &tooltip = "") {
    if (shapes.empty())
      return;
    out << "<g " << (cssClass.empty() ? "" : "class='" + cssClass + "' ") << "transform='translate("
        << coordinates(origin) << ")'>";
    if (!tooltip.empty())
      out << "<title>" << xmlText(tooltip) << "</title>";
    for (const Shape &shape : shapes) {
      const auto [tag, attributes] = svgElementOf(shape, /*themed=*/false);
      out << '<' << tag;
      for (const auto &[name, value] : attributes)
        out << formatv(" {0}='{1}'", name, value);
      out << formatv(">{0}</{1}>\n", xmlText(shape.text), tag);
    }
    out << "</g>\n";
  }
};

} // namespace

SvgElement svgElementOf(const Shape &shape, bool themed) {
  const auto colourOf = [&](const Colour *colour) {
    return !colour ? "none" : themed ? "var(--" + std::string(colour->name) + ")" : hexColour(colour->light);
  };
  const Paint &paint = shape.paint;
  SvgElement element{std::array{"rect", "path", "polygon", "text", "text"}[shape.kind]};
  const auto set = [&](const char *name, const std::string &value, std::string_view byDefault) {
    if (value != byDefault)
      element.attributes.emplace_back(name, value);
  };
  set("x", number(shape.box.x), "0");
  set("y", number(shape.box.y), "0");
  set("width", number(shape.box.width), "0");
  set("height", number(shape.box.height), "0");
  set("rx", number(shape.radius), "0");
  std::string points = llvm::join(llvm::map_to_vector(shape.points, coordinates), " ");
  if (shape.kind == Shape::Curve && !points.empty())
    points = "M" + points.insert(points.find(' ') + 1, "C");
  set(shape.kind == Shape::Curve ? "d" : "points", points, "");
  set("fill", colourOf(paint.fill), "");
  set("fill-opacity", number(paint.fillOpacity), "1");
  set("opacity", number(paint.opacity), "1");
  set("stroke", colourOf(paint.stroke), "none");
  set("stroke-width", number(paint.strokeWidth), "1");
  set("stroke-dasharray", paint.dash > 0 ? coordinates({paint.dash, dashGap}) : "", "");
  set("text-anchor", shape.kind == Shape::CentredText ? "middle" : "", "");
  set("font-weight", shape.bold ? "bold" : "", "");
  return element;
}

std::string writeSvg(const view::ReportView &report, const std::string &base) {
  return SvgWriter().write(report, base);
}

} // namespace loupe::viz

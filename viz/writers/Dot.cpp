#include "support/text/Shorten.h"
#include "viz/writers/Captions.h"
#include "viz/writers/Writers.h"

#include <llvm/Support/FormatVariadic.h>

namespace loupe::viz {
namespace {

using llvm::formatv;

/// Graphviz reads backslash escapes and HTML entities even in a plain label.
std::string dotLabel(llvm::ArrayRef<std::string> lines) {
  std::string label = "label=\"";
  llvm::ListSeparator lineBreak("\\n");
  for (const std::string &line : lines) {
    label += llvm::StringRef(lineBreak);
    for (char character : printable(line)) {
      if (character == '"' || character == '\\')
        label += '\\';
      label += character == '&' ? "&amp;" : std::string(1, character);
    }
  }
  return label + '"';
}

class DotWriter {
public:
  std::string write(const view::ReportView &report) && {
    std::vector<std::string> footer;
    if (report.functions.empty())
      footer.push_back(emptyReportCaption(report));
    if (showsCycles(report))
      footer.emplace_back(view::estimateCaveat);
    open("digraph loupe");
    statement("graph [fontname=Helvetica, nodesep=0.25, ranksep=0.35, " + dotLabel(footer) + "]");
    statement("node [shape=box, fontname=monospace, fontsize=12]");
    statement("edge [arrowsize=0.65]");
    for (const auto &[index, function] : llvm::enumerate(report.functions))
      addFunction(function, "f" + std::to_string(index));
    if (!report.functions.empty())
      addLegend();
    close();
    return std::move(text);
  }

private:
  std::string text;
  int depth = 0;

  void line(const std::string &content) { text += std::string(2 * depth, ' ') + content + "\n"; }
  void statement(const std::string &content) { line(content + ";"); }
  void open(const std::string &head) {
    line(head + " {");
    ++depth;
  }
  void close() {
    --depth;
    line("}");
  }

  void openCluster(const std::string &id, llvm::ArrayRef<std::string> label, Change change = Change::Kept) {
    const Paint paint = regionPaint(change);
    open("subgraph cluster_" + id);
    statement(formatv("graph [{0}, labelloc=t, style=\"rounded{1}\", color=\"{2}\"]", dotLabel(label),
                      paint.dash > 0 ? ",dashed" : "", hexColour(paint.stroke->light)));
  }

  void addNode(const std::string &id, std::vector<std::string> label, const NodeStyle &style, bool folded,
               size_t markedLine = 0) {
    if (!style.marker.empty())
      label[markedLine].insert(0, std::string(style.marker) + " ");
    statement(
        formatv("{0} [{1}, style=\"rounded,filled{2}\", fillcolor=\"{3}\", color=\"{4}\", penwidth={5:F1}, "
                "fontcolor=\"{6}\"{7}]",
                id, dotLabel(label), style.paint.dash > 0 ? ",dashed" : "",
                hexColour(style.paint.fill->light), hexColour(style.paint.stroke->light),
                style.paint.strokeWidth, hexColour(style.titleInk->light), folded ? ", peripheries=2" : ""));
  }

  void addFunction(const view::FunctionView &function, const std::string &id) {
    const Comparison &comparison = function.report->comparisons[function.opening];
    std::vector<std::string> caption = {functionTitle(function, comparison)};
    for (const view::Toned &line : functionCaption(function, comparison))
      caption.push_back(line.text);
    openCluster(id, caption);
    // This invisible node orders the two sides, and keeps Graphviz from dropping an empty cluster.
    statement(id + " [style=invis, shape=point, ordering=out]");
    if (comparison.graph) {
      for (const auto &[side, title] : panelsOf(function, comparison)) {
        const std::string panelId = id + (side == GraphSide::After ? "_after" : "_before");
        openCluster(panelId, title);
        addContents(function, comparison, side, panelId, -1);
        addEdges(*comparison.graph, side, panelId);
        close();
        const std::vector<Node> &nodes = comparison.graph->nodes;
        const auto first =
            llvm::find_if(nodes, [&](const Node &node) { return !labelOn(side, node).empty(); });
        if (first != nodes.end())
          statement(formatv("{0} -> {1}_{2} [style=invis]", id, panelId, first - nodes.begin()));
      }
    }
    close();
  }

  void addContents(const view::FunctionView &function, const Comparison &comparison, GraphSide side,
                   const std::string &id, int parent) {
    const Graph &graph = *comparison.graph;
    for (const auto &[index, node] : llvm::enumerate(graph.nodes))
      if (std::vector<std::string> label = labelOn(side, node); node.region == parent && !label.empty()) {
        if (std::string badge = badgeOn(side, node, function, comparison.base).text; !badge.empty())
          label.push_back(std::move(badge));
        const size_t opLine = node.titled && node.layers.empty() ? 1 : 0;
        addNode(formatv("{0}_{1}", id, index), label, styleOf(node), !node.group.empty(), opLine);
      }
    for (const auto &[index, region] : llvm::enumerate(graph.regions)) {
      if (region.parent != parent)
        continue;
      // A region that this side lacks may still hold ops that it has.
      const bool shown = isShownOn(side, region.change);
      if (shown)
        openCluster(formatv("{0}_{1}", id, index), region.label, region.change);
      addContents(function, comparison, side, id, static_cast<int>(index));
      if (shown)
        close();
    }
  }

  void addEdges(const Graph &graph, GraphSide side, const std::string &id) {
    constexpr const char *kindAttributes[] = {"", ", style=dashed, constraint=false", ", style=dotted"};
    for (const Edge &edge : graph.edges)
      if (isShownOn(side, edge.change))
        statement(formatv("{0}_{1} -> {0}_{2} [color=\"{3}\"{4}]", id, edge.from, edge.to,
                          hexColour(edgePaint(edge).stroke->light),
                          kindAttributes[static_cast<int>(edge.kind)]));
  }

  void addLegend() {
    openCluster("legend", {"Legend", "dashed edge: loop-carried", "dotted edge: through memory"});
    for (const auto &[index, style] : llvm::enumerate(llvm::reverse(nodeStyles))) {
      addNode(formatv("legend_{0}", index), {std::string(style.name)}, style, false);
      if (index > 0)
        statement(formatv("legend_{0} -> legend_{1} [style=invis]", index - 1, index));
    }
    close();
  }
};

} // namespace

std::string writeDot(const view::ReportView &report) { return DotWriter().write(report); }

} // namespace loupe::viz

#include "support/text/Shorten.h"
#include "viz/writers/Captions.h"
#include "viz/writers/Style.h"
#include "viz/writers/Writers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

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
    open("subgraph cluster_" + id);
    statement(formatv("graph [{0}, labelloc=t, style=\"rounded{1}\", color=\"{2}\"]", dotLabel(label),
                      styleOf(change).dashed ? ",dashed" : "", regionColour(change)));
  }

  void addNode(const std::string &id, std::vector<std::string> label, const NodeStyle &style, bool folded,
               size_t markedLine = 0) {
    if (!style.marker.empty())
      label[markedLine].insert(0, std::string(style.marker) + " ");
    statement(
        formatv("{0} [{1}, style=\"rounded,filled{2}\", fillcolor=\"{3}\", color=\"{4}\", penwidth={5:F1}, "
                "fontcolor=\"{6}\"{7}]",
                id, dotLabel(label), style.dashed ? ",dashed" : "", style.fill, style.stroke,
                style.strokeWidth, style.ink, folded ? ", peripheries=2" : ""));
  }

  void addFunction(const view::FunctionView &function, const std::string &id) {
    const Comparison &comparison = function.report->comparisons[function.opening];
    std::vector<std::string> caption = functionCaption(function, comparison);
    caption.insert(caption.begin(), functionTitle(function, comparison));
    openCluster(id, caption);
    // It keeps the two sides in order, and a cluster with no graph from being left out.
    statement(id + " [style=invis, shape=point, ordering=out]");
    if (comparison.graph) {
      for (const Panel &panel : panelsOf(function, comparison)) {
        const std::string panelId = id + (panel.side == afterSide ? "_after" : "_before");
        openCluster(panelId, function.side(panel.side).title);
        addContents(function, comparison, panel, panelId, -1);
        addEdges(*comparison.graph, panel, panelId);
        close();
        const std::vector<Node> &nodes = comparison.graph->nodes;
        const auto first =
            llvm::find_if(nodes, [&](const Node &node) { return !(node.*panel.label).empty(); });
        if (first != nodes.end())
          statement(formatv("{0} -> {1}_{2} [style=invis]", id, panelId, first - nodes.begin()));
      }
    }
    close();
  }

  void addContents(const view::FunctionView &function, const Comparison &comparison, const Panel &panel,
                   const std::string &id, int parent) {
    const Graph &graph = *comparison.graph;
    for (const auto &[index, node] : llvm::enumerate(graph.nodes))
      if (std::vector<std::string> label = node.*panel.label; node.region == parent && !label.empty()) {
        if (std::string badge = function.badgeOf(node, panel.side, comparison.base).text; !badge.empty())
          label.push_back(std::move(badge));
        const size_t opLine = node.titled && node.layers.empty() ? 1 : 0;
        addNode(formatv("{0}_{1}", id, index), label, styleOf(node), !node.group.empty(), opLine);
      }
    for (const auto &[index, region] : llvm::enumerate(graph.regions)) {
      if (region.parent != parent)
        continue;
      // A region that this side lacks may still hold ops that it has.
      const bool shown = region.change != panel.hidden;
      if (shown)
        openCluster(formatv("{0}_{1}", id, index), region.label, region.change);
      addContents(function, comparison, panel, id, static_cast<int>(index));
      if (shown)
        close();
    }
  }

  void addEdges(const Graph &graph, const Panel &panel, const std::string &id) {
    constexpr const char *kindAttributes[] = {"", ", style=dashed, constraint=false", ", style=dotted"};
    for (const Edge &edge : graph.edges)
      if (edge.change != panel.hidden)
        statement(formatv("{0}_{1} -> {0}_{2} [color=\"{3}\"{4}]", id, edge.from, edge.to,
                          edgeColour(edge.change), kindAttributes[static_cast<int>(edge.kind)]));
  }

  void addLegend() {
    openCluster("legend",
                {"Legend", "dashed edge: carried to the next trip", "dotted edge: written, then read"});
    addNode("legend_0", {std::string(removedTransposeStyle.name)}, removedTransposeStyle, false);
    for (const auto &[index, style] : llvm::enumerate(changeStyles)) {
      addNode(formatv("legend_{0}", index + 1), {std::string(style.name)}, style, false);
      statement(formatv("legend_{0} -> legend_{1} [style=invis]", index, index + 1));
    }
    close();
  }
};

} // namespace

std::string writeDot(const view::ReportView &report) { return DotWriter().write(report); }

} // namespace loupe::viz

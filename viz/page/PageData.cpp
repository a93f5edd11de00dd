// Writes what resources/page/data.ts describes.
#include "report/EnumNames.h"
#include "support/text/Shorten.h"
#include "viz/page/Html.h"
#include "viz/writers/Json.h"
#include "viz/writers/Roofline.h"
#include "viz/writers/TimingPlot.h"
#include "viz/writers/Writers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>

#include <cmath>

namespace loupe::viz {
namespace {

// Objects print their keys in order, so the same report gives the same bytes.
using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;
using namespace view;

Value toneName(Tone tone) {
  return std::array{
      "neutral", "neutral", "good", "bad", "mixed", "unknown", "busy"}[static_cast<size_t>(tone)];
}

template <typename Items> Array arrayOf(const Items &items, auto convert) {
  Array array;
  // Growing would copy each element.
  array.reserve(llvm::range_size(items));
  for (const auto &item : items)
    array.push_back(convert(item));
  return array;
}

std::string textOf(const Value &value) {
  return jsonText([&](llvm::json::OStream &out) { out.value(value); });
}

double hundredths(double number) { return std::round(100 * number) / 100; }

Value figureData(const Figure &figure) {
  return Object{{"label", validUtf8(figure.label)},
                {"value", validUtf8(figure.value)},
                {"note", validUtf8(figure.note)},
                {"tone", toneName(figure.tone)}};
}

Value siteData(const SiteNote &site) {
  return Object{{"line", site.line},
                {"row", site.layer ? Value(site.layer->row) : nullptr},
                {"op", validUtf8(site.op)},
                {"sentences", validUtf8(site.sentences)},
                {"gain", validUtf8(site.gain.text)},
                {"gainTone", toneName(site.gain.tone)}};
}

Value differingOpData(const Check &check) {
  if (check.op && check.op->line)
    return Array{"before", *check.op->line};
  if (check.op && check.op->afterLine)
    return Array{"after", *check.op->afterLine};
  return nullptr;
}

Value tableData(const Table &table) {
  auto cellData = [](const Cell &cell) {
    return Object{{"text", validUtf8((cell.best ? "best: " : "") + cell.text)},
                  {"tone", toneName(cell.tone)},
                  {"number", cell.number},
                  {"reason", validUtf8(cell.reason)}};
  };
  return Object{{"head", arrayOf(table.columns, [](const Column &it) { return validUtf8(it.heading()); })},
                {"isText", arrayOf(table.columns, [](const Column &it) { return it.isText; })},
                {"ranks", arrayOf(table.columns, [](const Column &it) { return it.rank; })},
                {"rows", arrayOf(table.rows, [&](const auto &row) { return arrayOf(row, cellData); })}};
}

Value barData(const ChartBar &bar) {
  const auto shareData = [](const Share &it) {
    return Array{validUtf8(loupe::nameOf(it.kind)), causeName(it.kind), it.cycles};
  };
  return Object{{"label", bar.label},
                {"cycles", bar.cycles},
                {"shares", arrayOf(bar.shares, shareData)},
                {"length", bar.length},
                {"isEnlarged", bar.isEnlarged}};
}

Value layerData(const LayerRow &row) {
  const auto candidateData = [](const Toned &it) {
    return Array{validUtf8(it.text), it.tone == Tone::Muted};
  };
  return Object{{"row", row.layer->row},
                {"line", row.layer->line},
                {"place", validUtf8(row.place)},
                {"details", arrayOf(row.details, validUtf8)},
                {"candidates", arrayOf(row.candidates, candidateData)}};
}

Value layersData(const FunctionView &function) {
  if (function.layersCaption.empty())
    return nullptr;
  return Object{{"caption", function.layersCaption},
                {"table", tableData(function.layers)},
                {"rows", arrayOf(function.layerRows, layerData)},
                {"kinds", tableData(function.kinds)}};
}

/// Stores each distinct text once, because sides and steps share most of their lines, and often their whole
/// assembly.
class Pool {
public:
  size_t add(llvm::StringRef text) {
    const auto [entry, isNew] = indices.try_emplace(text, entries.size());
    if (isNew)
      entries.push_back(entry->first());
    return entry->second;
  }

  void writeAsJson(llvm::json::OStream &out, llvm::StringRef key) const {
    out.attributeArray(key, [&] { llvm::for_each(entries, [&](llvm::StringRef it) { out.rawValue(it); }); });
  }

  Array strings() const { return arrayOf(entries, validUtf8); }

private:
  llvm::StringMap<size_t> indices;
  std::vector<llvm::StringRef> entries;
};

class PageDataWriter {
public:
  explicit PageDataWriter(const ReportView &shown) : shown(shown), report(shown.source) {}

  std::string write() {
    const Summary &summary = shown.summary;
    for (const FunctionView &function : shown.functions)
      addView(function, /*readsInput=*/true);
    Array steps = arrayOf(shown.walkthrough, [&](const WalkthroughStep &step) { return stepData(step); });

    return jsonText([&](llvm::json::OStream &out) {
      out.objectBegin();
      out.attribute("subject", validUtf8(shown.title));
      out.attribute("cpu", validUtf8(report.cpu));
      out.attribute("caveat", validUtf8(estimateCaveat));
      out.attribute("pending",
                    arrayOf(report.pending, [](Stage stage) { return validUtf8(loupe::nameOf(stage)); }));
      out.attribute("activity", report.pending.empty() ? "" : activityOf(report.pending.front(), {}));
      out.attribute("sentence", validUtf8(summary.sentence));
      out.attribute("figures", arrayOf(summary.figures, figureData));
      out.attribute("footnotes", arrayOf(summary.footnotes, validUtf8));
      out.attribute("inventory", arrayOf(summary.inventory, validUtf8));
      out.attribute("moduleChanges",
                    arrayOf(llvm::zip_equal(summary.moduleChanges, report.moduleChanges), [](const auto &it) {
                      const auto &[sentence, change] = it;
                      return Array{validUtf8(sentence), validUtf8(change.before), validUtf8(change.after)};
                    }));
      out.attribute("idleSteps", arrayOf(summary.idleSteps, validUtf8));
      out.attribute("problems", arrayOf(summary.problems, validUtf8));
      out.attribute("refusals", arrayOf(summary.refusals, validUtf8));
      out.attribute("functions", tableData(shown.functionTable));
      out.attribute("passes",
                    Object{{"table", tableData(shown.passes.table)}, {"steps", Array(shown.passes.steps)}});
      out.attribute("canApply", !report.textLoss);
      out.attribute("steps", std::move(steps));
      out.attribute("views", std::move(views));
      graphs.writeAsJson(out, "graphs");
      elements.writeAsJson(out, "elements");
      listings.writeAsJson(out, "listings");
      out.attribute("texts", texts.strings());
      out.objectEnd();
    });
  }

private:
  Value stepData(const WalkthroughStep &step) {
    const bool ownView = step.own && report.steps.size() > 1;
    const int view = ownView ? addView(shown.viewOf(step), step.readsInput) : step.whole;
    return Object{{"title", validUtf8(step.title)},
                  {"spec", validUtf8(step.spec)},
                  {"function", validUtf8(step.function)},
                  {"matched", validUtf8(step.matched)},
                  {"rewritten", validUtf8(step.rewritten)},
                  {"cost", validUtf8(step.cost)},
                  {"costTone", toneName(step.costTone)},
                  {"sites", arrayOf(step.sites, siteData)},
                  {"check", validUtf8(step.check.text)},
                  {"checkTone", toneName(step.check.tone)},
                  {"atFault", step.isAtFault},
                  {"lines", arrayOf(step.rewrites, [](const Rewrite &rewrite) { return rewrite.line; })},
                  {"view", view},
                  {"whole", step.whole}};
  }

  int addView(const FunctionView &function, bool readsInput) {
    const FunctionReport &own = *function.report;
    const auto differing = std::ranges::find(own.before.layers, own.check.line, &Layer::line);
    views.push_back(Object{
        {"name", validUtf8(function.name)},
        {"line", own.line},
        {"readsInput", readsInput},
        {"isLoss", isLoss(own)},
        {"difference", own.check.verdict == Verdict::Different ? validUtf8(function.check.text) : ""},
        {"differingInput", validUtf8(own.check.input)},
        {"repeatCommand", validUtf8(own.check.command)},
        {"differingRow", differing == own.before.layers.end() ? Value(nullptr) : differing->row},
        {"differingOp", differingOpData(own.check)},
        {"causes", arrayOf(function.causes, validUtf8)},
        {"measurements", arrayOf(function.measurements, validUtf8)},
        {"roofline", plotData(function, drawRoofline(function, report.ceilings, plotWidth, plotHeight))},
        {"timings", plotData(function, drawTimings(function, report.clock, plotWidth, plotHeight))},
        {"uses", arrayOf(function.uses, validUtf8)},
        {"sides", arrayOf(function.sides, [&](const SideView &side) { return sideData(function, side); })},
        {"comparisons",
         arrayOf(own.comparisons, [&](const auto &each) { return comparisonData(function, each); })},
        {"opening", function.opening},
        {"profiled", own.profiled},
        {"layers", layersData(function)},
        {"chart", arrayOf(function.chart, barData)},
        {"assumptions",
         arrayOf(llvm::concat<const std::string>(function.assumptions, function.missingBaselines),
                 validUtf8)},
        {"costs", tableData(function.figuresBySide)},
        {"ops", tableData(function.ops)},
        {"variants", tableData(function.variants)}});
    return static_cast<int>(views.size()) - 1;
  }

  static constexpr double plotWidth = 340, plotHeight = 250;

  Value plotData(const FunctionView &function, const Plot &plot) {
    if (plot.points.empty())
      return nullptr;
    const auto pointData = [&](const PlotPoint &point) {
      const Layer &layer = *function.layerRows[point.index].layer;
      return Object{{"row", layer.row},
                    {"line", layer.line},
                    {"tooltip", validUtf8(point.tooltip)},
                    {"dot", groupData(point.shapes, "dot")},
                    {"ring", groupData({drawRing(point)}, "ring")}};
    };
    return Object{{"width", plotWidth},
                  {"height", plotHeight},
                  {"frame", groupData(plot.frame, "axes")},
                  {"points", arrayOf(plot.points, pointData)},
                  {"caption", validUtf8(plot.caption)}};
  }

  Value sideData(const FunctionView &function, const SideView &view) {
    const SideReport &side = *view.report;
    Object data{{"name", view.name}, {"label", view.label}, {"cost", nullptr}, {"costError", ""}};
    data["spans"] =
        arrayOf(side.layers, [](const Layer &it) { return Array{it.row, it.range.line, it.range.endLine}; });
    data["lineCosts"] = arrayOf(llvm::make_first_range(view.lines), [&](int line) {
      const Badge badge = function.badgeOfLine(view.name, line);
      return Array{line, badge.text, hundredths(badge.heat)};
    });
    if (!side.cost) {
      data["costError"] = validUtf8(side.costError);
      return data;
    }
    const Cost &cost = *side.cost;
    const std::vector<double> heats = heatOfAssembly(cost);
    Array listing = arrayOf(llvm::zip_equal(cost.assembly, heats), [&](const auto &it) {
      const auto &[line, heat] = it;
      return Array{texts.add(line.text), line.executions, line.cycles, std::lround(100 * heat)};
    });
    auto slowestFirst = llvm::to_vector(llvm::make_pointer_range(side.layers));
    std::ranges::stable_sort(slowestFirst, std::greater(), &Layer::cycles);
    Array hotLoops;
    for (const Layer *layer : slowestFirst)
      if (layer->hotLoop)
        hotLoops.push_back(
            Array{layer->row, layer->hotLoop->begin, layer->hotLoop->end, notesOn(*layer).hotLoop});
    data["cost"] =
        Object{{"hotLoops", std::move(hotLoops)},
               {"listing", listings.add(textOf(std::move(listing)))},
               {"lines", arrayOf(cost.assembly, [](const AssemblyLine &line) { return line.line; })}};
    return data;
  }

  Value comparisonData(const FunctionView &function, const Comparison &comparison) {
    auto lineData = [&](const DiffLine &line) {
      return Array{validUtf8(loupe::nameOf(line.kind)), line.beforeLine, line.afterLine,
                   texts.add(line.text)};
    };
    return Object{{"base", comparison.base},
                  {"changes", opChanges(comparison)},
                  {"diff", arrayOf(comparison.diff, lineData)},
                  {"graph", comparison.graph
                                ? Value(graphs.add(graphJson(*comparison.graph, function, comparison.base)))
                                : nullptr},
                  {"graphError", comparison.graph ? "" : validUtf8(comparison.graphError)}};
  }

  /// Returns the index of an SVG group in `elements`, or null for no shapes.
  Value groupData(const Shapes &shapes, const std::string &cssClass) {
    Array children = arrayOf(shapes, [&](const Shape &shape) {
      const SvgElement element = svgElementOf(shape, /*themed=*/true);
      return elements.add(jsonText([&](llvm::json::OStream &out) {
        out.array([&] {
          out.value(llvm::StringRef(element.tag));
          out.object([&] {
            for (const auto &[name, value] : element.attributes)
              out.attribute(name, llvm::StringRef(value));
          });
          out.value(validUtf8(shape.text));
        });
      }));
    });
    if (children.empty())
      return nullptr;
    return elements.add(textOf(Array{"g", Object{{"class", cssClass}}, std::move(children)}));
  }

  /// Returns what each side draws for each node, edge and region, and the legend.
  Value drawingData(const Graph &graph, const FunctionView &function, const std::string &base) {
    const auto onEachSide = [](const auto &parts, auto draw) {
      return arrayOf(parts, [&](const auto &part) {
        return arrayOf(std::array{GraphSide::Before, GraphSide::After, GraphSide::Overlay},
                       [&](GraphSide side) { return draw(side, part); });
      });
    };
    const auto nodeData = [&](GraphSide side, const Node &node) {
      const Badge badge = badgeOn(side, node, function, base);
      return Array{groupData(drawNode(side, node, graph, badge),
                             "node " + (isGhostOn(side, node, graph) ? "ghost" : cssClassOf(styleOf(node)))),
                   validUtf8(badge.text), hundredths(badge.heat)};
    };
    // The page adds an edge's points itself, since opening a layer bends the edges around it.
    const auto edgeData = [&](GraphSide side, const Edge &edge) {
      Shapes shapes = drawEdge(side, edge);
      for (Shape &shape : shapes)
        shape.points.clear();
      return groupData(shapes, "edge");
    };
    const auto regionData = [&](GraphSide side, const Region &region) {
      return groupData(drawRegion(side, region), "region");
    };
    return Object{{"nodes", onEachSide(graph.nodes, nodeData)},
                  {"edges", onEachSide(graph.edges, edgeData)},
                  {"regions", onEachSide(graph.regions, regionData)},
                  {"legend", arrayOf(legendOf(graph, /*withNodeStyles=*/!function.report->profiled),
                                     [&](const LegendEntry &entry) {
                                       return Array{entry.first, groupData(entry.second, "sample")};
                                     })}};
  }

  /// The nodes' ops are most of a graph's size, so they are packed separately from the layout.
  std::string graphJson(Graph graph, const FunctionView &function, const std::string &base) {
    auto opData = [&](const std::optional<OpView> &op) -> Value {
      if (!op)
        return nullptr;
      return Array{texts.add(op->value), texts.add(op->op), texts.add(op->type), texts.add(op->text),
                   op->range.line,       op->range.column,  op->range.endLine};
    };
    const Value drawing = drawingData(graph, function, base);
    Array ops;
    ops.reserve(graph.nodes.size());
    for (Node &node : graph.nodes)
      ops.push_back(arrayOf(std::exchange(node.ops, {}), [&](const OpPair &pair) {
        return Array{validUtf8(loupe::nameOf(pair.change)), opData(pair.before), opData(pair.after)};
      }));
    std::vector<std::string> insides;
    for (Graph &inside : std::exchange(graph.insides, {}))
      insides.push_back(graphJson(std::move(inside), function, base));
    return llvm::formatv("[{0},{1},[{2}],{3}]", graphForPage(graph), textOf(std::move(ops)),
                         llvm::join(insides, ","), textOf(drawing));
  }

  const ReportView &shown;
  const Report &report;
  Array views;
  Pool graphs;
  Pool elements;
  Pool listings;
  Pool texts;
};

} // namespace

std::string pageData(const ReportView &report) { return PageDataWriter(report).write(); }

} // namespace loupe::viz

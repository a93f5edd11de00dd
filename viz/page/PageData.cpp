// Writes what resources/page/data.ts describes.
#include "report/EnumNames.h"
#include "support/text/Shorten.h"
#include "viz/page/Html.h"
#include "viz/writers/Json.h"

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
      "neutral", "neutral", "good", "bad", "unknown", "unknown", "busy"}[static_cast<size_t>(tone)];
}

template <typename Items> Array arrayOf(const Items &items, auto convert) {
  Array array;
  for (const auto &item : items)
    array.push_back(convert(item));
  return array;
}

Value figureData(const Figure &figure) {
  return Object{{"label", validUtf8(figure.label)},
                {"value", validUtf8(figure.value)},
                {"note", validUtf8(figure.note)},
                {"tone", toneName(figure.tone)}};
}

Value siteData(const SiteNote &site) {
  return Object{{"line", site.line},
                {"op", validUtf8(site.op)},
                {"sentences", validUtf8(site.sentences)},
                {"gain", validUtf8(site.gain.text)},
                {"gainTone", toneName(site.gain.tone)}};
}

Value tableData(const Table &table) {
  auto cellData = [](const Cell &cell) {
    return Object{{"text", validUtf8((cell.best ? "best: " : "") + cell.text)},
                  {"tone", toneName(cell.tone)},
                  {"reason", validUtf8(cell.reason)}};
  };
  return Object{{"head", arrayOf(table.columns, [](const Column &it) { return validUtf8(it.heading()); })},
                {"isText", arrayOf(table.columns, [](const Column &it) { return it.isText; })},
                {"rows", arrayOf(table.rows, [&](const auto &row) { return arrayOf(row, cellData); })}};
}

/// Holds each part once: sides and steps share most of their lines, and often their whole assembly.
class JsonPool {
public:
  size_t add(const std::string &json) {
    const auto [entry, isNew] = indices.try_emplace(json, entries.size());
    if (isNew)
      entries.push_back(entry->first());
    return entry->second;
  }

  void write(llvm::json::OStream &out, llvm::StringRef key) const {
    out.attributeArray(key, [&] {
      for (const llvm::StringRef entry : entries)
        out.rawValue(entry);
    });
  }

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
    Array steps = arrayOf(shown.walkthrough, [&](const WalkthroughStep &stop) { return stepData(stop); });

    std::string text;
    llvm::raw_string_ostream stream(text);
    llvm::json::OStream out(stream);
    out.object([&] {
      out.attribute("subject", validUtf8(shown.title));
      out.attribute("cpu", validUtf8(report.cpu));
      out.attribute("caveat", validUtf8(estimateCaveat));
      out.attribute("pending",
                    arrayOf(report.pending, [](Stage stage) { return validUtf8(loupe::nameOf(stage)); }));
      out.attribute("sentence", validUtf8(summary.sentence));
      out.attribute("figures", arrayOf(summary.figures, figureData));
      out.attribute("footnotes", arrayOf(summary.footnotes, validUtf8));
      out.attribute("inventory", arrayOf(summary.inventory, validUtf8));
      out.attribute("idleSteps", arrayOf(summary.idleSteps, validUtf8));
      out.attribute("problems", arrayOf(summary.problems, validUtf8));
      out.attribute("refusals", arrayOf(summary.refusals, validUtf8));
      out.attribute("functions", tableData(shown.functionTable));
      out.attribute("passes",
                    Object{{"table", tableData(shown.passes.table)}, {"steps", Array(shown.passes.steps)}});
      out.attribute("canApply", !report.textLoss);
      out.attribute("steps", std::move(steps));
      out.attribute("views", std::move(views));
      graphs.write(out, "graphs");
      listings.write(out, "listings");
      texts.write(out, "texts");
    });
    return text;
  }

private:
  Value stepData(const WalkthroughStep &stop) {
    const bool ownView = stop.own && report.steps.size() > 1;
    const int view = ownView ? addView(viewOf(*stop.own, report.cpu), stop.readsInput) : stop.whole;
    return Object{{"title", validUtf8(stop.title)},
                  {"spec", validUtf8(stop.spec)},
                  {"function", validUtf8(stop.function)},
                  {"matched", validUtf8(stop.matched)},
                  {"rewritten", validUtf8(stop.rewritten)},
                  {"cost", validUtf8(stop.cost)},
                  {"costTone", toneName(stop.costTone)},
                  {"sites", arrayOf(stop.sites, siteData)},
                  {"check", validUtf8(stop.check.text)},
                  {"checkTone", toneName(stop.check.tone)},
                  {"atFault", stop.isAtFault},
                  {"lines", arrayOf(stop.rewrites, [](const Rewrite &rewrite) { return rewrite.line; })},
                  {"view", view},
                  {"whole", stop.whole}};
  }

  int addView(const FunctionView &function, bool readsInput) {
    const FunctionReport &own = *function.report;
    const auto differing = std::ranges::find(own.before.layers, own.check.line, &Layer::line);
    views.push_back(
        Object{{"name", validUtf8(function.name)},
               {"line", own.line},
               {"readsInput", readsInput},
               {"isLoss", isLoss(own)},
               {"difference", own.check.verdict == Verdict::Different ? validUtf8(function.check.text) : ""},
               {"differingInput", validUtf8(own.check.input)},
               {"repeatCommand", validUtf8(own.check.command)},
               {"differingRow", differing == own.before.layers.end() ? Value(nullptr) : differing->row},
               {"uses", arrayOf(function.uses, validUtf8)},
               {"sides", arrayOf(function.sides, [&](const SideView &side) { return sideData(side); })},
               {"comparisons",
                arrayOf(own.comparisons, [&](const auto &each) { return comparisonData(function, each); })},
               {"opening", function.opening},
               {"profiled", own.profiled},
               {"layers", own.isModel || own.profiled ? layersData(function) : nullptr},
               {"assumptions",
                arrayOf(llvm::concat<const std::string>(function.assumptions, function.missingBaselines),
                        validUtf8)},
               {"costs", tableData(function.figuresBySide)},
               {"ops", tableData(function.ops)},
               {"variants", tableData(function.variants)}});
    return static_cast<int>(views.size()) - 1;
  }

  static Value layersData(const FunctionView &function) {
    return Object{{"table", tableData(function.layers)},
                  {"rows", arrayOf(function.layerRows,
                                   [](const LayerRow &it) { return Array{it.layer->row, it.layer->line}; })},
                  {"kinds", tableData(function.kinds)}};
  }

  Value sideData(const SideView &view) {
    const SideReport &side = *view.report;
    Object data{{"name", view.name}, {"label", view.label}, {"cost", nullptr}, {"costError", ""}};
    data["spans"] =
        arrayOf(side.layers, [](const Layer &it) { return Array{it.row, it.range.line, it.range.endLine}; });
    if (!side.cost) {
      data["costError"] = validUtf8(side.costError);
      return data;
    }
    const Cost &cost = *side.cost;
    Array listing = arrayOf(cost.assembly, [&](const AssemblyLine &line) {
      return Array{textIndex(line.text), line.executions};
    });
    data["cost"] =
        Object{{"cycles", cost.cycles},
               {"shares", arrayOf(view.shares, [](const Share &it) { return Array{it.name, it.cycles}; })},
               {"listing", listings.add(llvm::formatv("{0}", Value(std::move(listing))))},
               {"lines", arrayOf(cost.assembly, [](const AssemblyLine &line) { return line.line; })}};
    return data;
  }

  Value comparisonData(const FunctionView &function, const Comparison &comparison) {
    Array badges;
    if (comparison.graph)
      for (const auto &[index, node] : llvm::enumerate(comparison.graph->nodes))
        if (!node.layers.empty()) {
          const auto on = [&](std::string_view side) {
            const Badge badge = function.badgeOf(node, side, comparison.base);
            return Object{{"text", badge.text}, {"heat", std::round(100 * badge.heat) / 100}};
          };
          badges.push_back(
              Object{{"node", index}, {"before", on(comparison.base)}, {"after", on(afterSide)}});
        }
    auto lineData = [&](const DiffLine &line) {
      return Array{validUtf8(loupe::nameOf(line.kind)), line.beforeLine, line.afterLine,
                   textIndex(line.text)};
    };
    return Object{{"base", comparison.base},
                  {"changes", opChanges(comparison)},
                  {"badges", std::move(badges)},
                  {"diff", arrayOf(comparison.diff, lineData)},
                  {"graph", comparison.graph ? Value(graphs.add(graphJson(*comparison.graph))) : nullptr},
                  {"graphError", comparison.graph ? "" : validUtf8(comparison.graphError)}};
  }

  /// The layout as it is, and beside it each node's ops, which are most of a graph's size.
  std::string graphJson(Graph graph) {
    auto opData = [&](const std::optional<OpView> &op) -> Value {
      if (!op)
        return nullptr;
      return Array{textIndex(op->value), textIndex(op->op), textIndex(op->type), textIndex(op->text),
                   op->range.line,       op->range.column,  op->range.endLine};
    };
    Array ops;
    for (Node &node : graph.nodes)
      ops.push_back(arrayOf(std::exchange(node.ops, {}), [&](const OpPair &pair) {
        return Array{validUtf8(loupe::nameOf(pair.change)), opData(pair.before), opData(pair.after)};
      }));
    std::vector<std::string> insides;
    for (Graph &inside : std::exchange(graph.insides, {}))
      insides.push_back(graphJson(std::move(inside)));
    return llvm::formatv("[{0},{1},[{2}]]", graphForPage(graph), Value(std::move(ops)),
                         llvm::join(insides, ","));
  }

  size_t textIndex(std::string_view text) { return texts.add(llvm::formatv("{0}", Value(validUtf8(text)))); }

  const ReportView &shown;
  const Report &report;
  Array views;
  JsonPool graphs;
  JsonPool listings;
  JsonPool texts;
};

} // namespace

std::string pageData(const ReportView &report) { return PageDataWriter(report).write(); }

} // namespace loupe::viz

#include "lsp/features/InlayHints.h"

#include "support/text/Shorten.h"
#include "viz/model/Layers.h"
#include "viz/model/Phrases.h"

namespace loupe::lsp {
namespace {

std::vector<LayerHint> hintsOf(const Report &report) {
  std::vector<LayerHint> hints;
  for (const FunctionReport &function : report.functions) {
    const int64_t total = RowCycles(function.before).total;
    for (const Layer &layer : function.before.layers)
      if (layer.cycles.value_or(0) > 0)
        hints.push_back(
            {layer.range.begin, view::cyclesAndShare(*layer.cycles, total) + view::assumedMark(function),
             llvm::formatv("{0}: {1} on {2}, in {3} code. {4}{5}", view::layerTitle(layer),
                           counted(*layer.cycles, "cycle"), report.cpu, layer.vector ? "vector" : "scalar",
                           function.before.cost ? "" : "The share is of the layers that have an estimate. ",
                           view::estimateCaveat)});
      else if (!layer.error.empty())
        hints.push_back({layer.range.begin, "no estimate", layer.error});
  }
  return hints;
}

} // namespace

llvm::Expected<json::Array> inlayHints(Engine &engine, const RequestContext &subject, Position start,
                                       Position end) {
  OpenText &document = *subject.document;
  std::shared_ptr<const std::vector<LayerHint>> known = document.hintsByCore.find(subject.cpu);
  if (!known) {
    llvm::Expected<Report> report = engine.profile(subject, {.cost = true, .assembly = false});
    if (!report)
      return report.takeError();
    known = document.hintsByCore.keep(subject.cpu, hintsOf(*report));
  }
  const int64_t first = document.text.offsetOf(start);
  const int64_t last = document.text.offsetOf(end);
  json::Array hints;
  for (const LayerHint &hint : *known)
    if (first <= hint.offset && hint.offset <= last)
      hints.push_back(json::Object{{"position", document.text.positionOf(hint.offset)},
                                   {"label", hint.label},
                                   {"tooltip", validUtf8(hint.tooltip)},
                                   {"paddingRight", true}});
  return hints;
}

} // namespace loupe::lsp

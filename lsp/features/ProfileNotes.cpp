#include "lsp/features/ProfileNotes.h"

#include "support/text/Shorten.h"
#include "viz/model/View.h"
#include "viz/page/MarkdownText.h"

#include <llvm/ADT/StringExtras.h>

namespace loupe::lsp {
namespace {

/// A line with less than this part of its function's cycles gets no hint.
constexpr double leastShareForHint = 0.05;

void addLayer(ProfileNotes &notes, const Layer &layer, const view::FunctionView &function,
              const Report &report, const TextBuffer &text) {
  const int64_t cycles = layer.cycles.value_or(0), total = function.side(beforeSide).rows.total;
  const std::string time = report.clock ? view::millisecondsOf(cycles, report.clock) + " ms" : "";
  const std::string assumed = function.isAssumed ? view::assumedWords : "";
  std::vector<std::string> sentences = view::notesOn(layer).sentences();
  sentences.insert(sentences.begin(), view::layerTitle(layer) + ": " + counted(cycles, "cycle") +
                                          (time.empty() ? "" : ", " + time) + " on " + report.cpu + assumed +
                                          ".");
  if (layer.measured)
    sentences.insert(sentences.begin() + 1,
                     view::measuredSentence(*layer.measured, function.report->board->chip));
  notes.hints.push_back(
      {layer.range.begin,
       (layer.measured ? view::measuredHint(*layer.measured, function.report->board->chip) + " · " : "") +
           view::cyclesAndShare(cycles, total) + assumed +
           (layer.causes.empty() ? "" : " · " + view::causeName(layer.causes.front().kind)),
       llvm::join(sentences, "\n") + "\n" +
           (function.report->before.cost ? "" : "The share is of the layers that have an estimate. ") +
           std::string(view::estimateCaveat)});

  const std::string hover = llvm::join(llvm::map_range(sentences, viz::markdown::prose), "  \n");
  notes.hovers[layer.range.line] = hover;
  if (layer.range.line == layer.range.endLine)
    return;
  for (const LineCycles &line : layer.lines) {
    const view::Badge badge = function.badgeOfLine(beforeSide, line.line);
    if (badge.text.empty() || line.line <= layer.range.line || line.line > layer.range.endLine)
      continue;
    notes.hovers[line.line] = "This line: " + badge.text + ".\n\n" + hover;
    if (static_cast<double>(line.cycles) >= leastShareForHint * static_cast<double>(total)) {
      const int64_t start = text.offsetOf({line.line - 1, 0});
      const llvm::StringRef rest = llvm::StringRef(text.bytes()).drop_front(start);
      notes.hints.push_back({start + std::ssize(rest) - std::ssize(rest.ltrim(" \t")),
                             view::barOf(badge.heat, 4) + " " + view::percentOf(line.cycles, total) + " · " +
                                 view::causeName(line.cause),
                             badge.text});
    }
  }
}

ProfileNotes notesOfProfile(const Report &report, const TextBuffer &text) {
  ProfileNotes notes;
  for (const FunctionReport &function : report.functions) {
    const view::FunctionView shown = view::viewOf(report, function);
    for (const Layer &layer : function.before.layers)
      if (layer.cycles.value_or(0) > 0)
        addLayer(notes, layer, shown, report, text);
      else if (!layer.error.empty())
        notes.hints.push_back({layer.range.begin, "no estimate", layer.error});
  }
  return notes;
}

} // namespace

llvm::Expected<std::shared_ptr<const ProfileNotes>> profileNotes(Engine &engine,
                                                                 const RequestContext &subject) {
  OpenText &document = *subject.document;
  if (auto known = document.notesByCore.find(subject.costKey()))
    return known;
  llvm::Expected<Report> report = engine.profile(subject, {.cost = true, .assembly = false});
  if (!report)
    return report.takeError();
  return document.notesByCore.keep(subject.costKey(), notesOfProfile(*report, document.text));
}

llvm::Expected<json::Array> inlayHints(Engine &engine, const RequestContext &subject, Position start,
                                       Position end) {
  llvm::Expected<std::shared_ptr<const ProfileNotes>> notes = profileNotes(engine, subject);
  if (!notes)
    return notes.takeError();
  const TextBuffer &text = subject.document->text;
  const int64_t first = text.offsetOf(start);
  const int64_t last = text.offsetOf(end);
  json::Array hints;
  for (const LayerHint &hint : (*notes)->hints)
    if (first <= hint.offset && hint.offset <= last)
      hints.push_back(json::Object{{"position", text.positionOf(hint.offset)},
                                   {"label", hint.label + " │"},
                                   {"tooltip", validUtf8(hint.tooltip)},
                                   {"paddingRight", true}});
  return hints;
}

json::Value withCauses(json::Value hover, const RequestContext &subject, Position position) {
  const std::shared_ptr<const ProfileNotes> notes = subject.document->notesByCore.find(subject.costKey());
  if (!notes || !notes->hovers.contains(position.line + 1))
    return hover;
  const std::string theirs = stringAt(hover, "contents.value");
  json::Object merged = hover.getAsObject() ? std::move(*hover.getAsObject()) : json::Object();
  merged["contents"] = json::Object{{"kind", "markdown"},
                                    {"value", validUtf8(notes->hovers.at(position.line + 1)) +
                                                  (theirs.empty() ? "" : "\n\n---\n\n" + theirs)}};
  return merged;
}

} // namespace loupe::lsp

#include "lsp/features/Target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

namespace loupe::lsp {
namespace {

/// The member of a target's JSON that holds a step of each kind.
constexpr std::array<llvm::StringLiteral, 4> stepKeys = {"transform", "passes", "schedule", "runLine"};

StepSpec stepIn(const json::Value &value) {
  if (const std::optional<int64_t> number = member(value, "runLine").getAsInteger())
    return runLineStep(*number);
  for (const StepKind kind : {StepKind::Passes, StepKind::Schedule})
    if (std::string name = stringAt(value, stepKeys[static_cast<size_t>(kind)]); !name.empty())
      return {kind, std::move(name)};
  return transformStep(stringAt(value, "transform"));
}

} // namespace

llvm::Error textChanged() {
  return protocolError(ErrorCode::ContentModified, "the text has changed since this was offered");
}

llvm::Expected<Target> Target::read(const json::Value &value, RequestContext subject) {
  const OpenText &document = *subject.document;
  Target target{.subject = std::move(subject),
                .step = stepIn(value),
                .profile = flagAt(value, "profile"),
                .mark = parseMark(stringAt(value, "mark")),
                .result = stringAt(value, "result")};
  target.follows = flagAt(value, "follow") && (target.mark || member(value, "position").getAsNull());
  if (!target.follows &&
      member(value, "version").getAsInteger().value_or(document.version) != document.version)
    return textChanged();
  if (const std::string core = stringAt(value, "cpu"); !core.empty())
    target.subject.cpu = core;
  if (member(value, "position").getAsNull())
    return target;
  const std::optional<Position> position = positionAt(value, "position");
  if (!position || target.step.name.empty() || target.step.kind != StepKind::Transform)
    return protocolError(ErrorCode::InvalidParams, "a position needs a line, a character and a transform");
  target.offset = document.text.offsetOf(*position);
  return target;
}

json::Value Target::asJson() const {
  const OpenText &document = *subject.document;
  json::Object object{{"uri", document.uri}, {"version", document.version}, {"cpu", subject.cpu}};
  if (!step.name.empty())
    object[stepKeys[static_cast<size_t>(step.kind)]] =
        step.kind == StepKind::RunLine ? json::Value(std::stoll(step.name)) : json::Value(spell(step));
  if (offset)
    object["position"] = document.text.positionOf(*offset);
  if (mark)
    object["mark"] = spell(*mark);
  if (profile)
    object["profile"] = true;
  if (follows)
    object["follow"] = true;
  if (!result.empty())
    object["result"] = result;
  return object;
}

json::Value Target::command(const std::string &title, llvm::StringRef name) const {
  json::Array arguments;
  arguments.push_back(asJson());
  return json::Object{{"title", title}, {"command", name.str()}, {"arguments", std::move(arguments)}};
}

json::Value Target::previewCommand(const std::string &title, const Editor &editor) const {
  // A lens stays on show while the text changes.
  Target lasting = *this;
  lasting.follows = true;
  return lasting.command(title,
                         editor.previewCommand.empty() ? walkthroughCommand.str() : editor.previewCommand);
}

std::string digestOf(const OpenText &document, const std::vector<Edit> &edits) {
  llvm::SHA256 digest;
  for (const std::string_view piece : editedPieces(document.text.bytes(), edits))
    digest.update(llvm::StringRef(piece));
  return llvm::toHex(digest.final(), /*LowerCase=*/true);
}

bool sharesLine(const OpenText &document, const Range &range, int64_t begin, int64_t end) {
  const TextBuffer &text = document.text;
  return text.lineOf(range.begin) <= text.lineOf(end) &&
         text.lineOf(begin) <= text.lineOf(std::max(range.begin, range.end - 1));
}

const Site *siteNear(const OpenText &document, const std::vector<Site> &sites, llvm::StringRef transform,
                     int64_t begin, int64_t end) {
  // A cursor in the indentation means the op on its line, not the one around it.
  const std::string &bytes = document.text.bytes();
  begin = static_cast<int64_t>(std::min(bytes.find_first_not_of(" \t", begin), bytes.size()));
  end = std::max(begin, end);
  const Site *first = nullptr;
  const Site *innermost = nullptr;
  for (const Site &site : sites) {
    if ((site.transform != transform && transform != llvm::StringRef(bestStep)) ||
        !sharesLine(document, site.range, begin, end))
      continue;
    if (!first || site.range.begin < first->range.begin)
      first = &site;
    const bool around = site.range.begin <= begin && begin <= site.range.end;
    if (around && (!innermost || site.range.begin > innermost->range.begin))
      innermost = &site;
  }
  return innermost ? innermost : first;
}

} // namespace loupe::lsp

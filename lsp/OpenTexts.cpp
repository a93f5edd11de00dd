#include "lsp/OpenTexts.h"

namespace loupe::lsp {
namespace {

/// The protocol's integers have 32 bits.
int64_t versionIn(const json::Value &params) {
  return static_cast<int32_t>(member(params, "textDocument.version").getAsInteger().value_or(0));
}

} // namespace

OpenTextPtr OpenTexts::find(const std::string &uri) const {
  const auto found = newest.find(uri);
  return found == newest.end() ? nullptr : found->second;
}

llvm::Expected<OpenTextPtr> OpenTexts::open(const json::Value &params) {
  const std::optional<llvm::StringRef> text = member(params, "textDocument.text").getAsString();
  if (!text || stringAt(params, "textDocument.uri").empty())
    return llvm::createStringError("a document was opened without its uri or its text");
  return replace(params, TextBuffer(text->str()));
}

llvm::Expected<OpenTextPtr> OpenTexts::change(const json::Value &params) {
  const std::string uri = stringAt(params, "textDocument.uri");
  std::optional<TextBuffer> text;
  const bool mustFollow = doubted.contains(uri);
  const OpenTextPtr last = close(uri);
  const auto isWhole = [](const json::Value &change) {
    return member(change, "range").getAsNull().has_value();
  };
  const json::Array *changes = member(params, "contentChanges").getAsArray();
  if (last && changes && llvm::none_of(*changes, isWhole) &&
      (!mustFollow || versionIn(params) == last->version + 1))
    text = last->text;

  for (const json::Value &change : arrayAt(params, "contentChanges")) {
    const std::optional<llvm::StringRef> inserted = member(change, "text").getAsString();
    const std::optional<Position> start = positionAt(change, "range.start");
    const std::optional<Position> end = positionAt(change, "range.end");
    if (inserted && isWhole(change))
      text.emplace(inserted->str());
    else if (inserted && start && end && text)
      text->apply({*start, *end, inserted->str()});
    else
      text.reset();
  }
  if (!text || uri.empty())
    return llvm::createStringError("a change to '" + uri + "' could not be followed; open the file again");
  return replace(params, std::move(*text));
}

void OpenTexts::noteLostMessage() {
  for (const auto &[uri, document] : newest)
    doubted.insert(uri);
}

OpenTextPtr OpenTexts::close(const std::string &uri) {
  doubted.erase(uri);
  const auto entry = newest.extract(uri);
  if (!entry)
    return nullptr;
  entry.mapped()->superseded = true;
  return entry.mapped();
}

OpenTextPtr OpenTexts::replace(const json::Value &params, TextBuffer text) {
  const std::string uri = stringAt(params, "textDocument.uri");
  close(uri);
  return newest[uri] = std::make_shared<OpenText>(uri, versionIn(params), std::move(text));
}

} // namespace loupe::lsp

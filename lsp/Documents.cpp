#include "lsp/Documents.h"

namespace loupe::lsp {

DocumentPtr Documents::find(const std::string &uri) const {
  const auto found = newest.find(uri);
  return found == newest.end() ? nullptr : found->second;
}

llvm::Expected<DocumentPtr> Documents::open(const json::Value &params) {
  const std::optional<llvm::StringRef> text = member(params, "textDocument.text").getAsString();
  if (!text || stringAt(params, "textDocument.uri").empty())
    return llvm::createStringError("a document was opened without its uri or its text");
  return replace(params, TextBuffer(text->str()));
}

llvm::Expected<DocumentPtr> Documents::change(const json::Value &params) {
  const std::string uri = stringAt(params, "textDocument.uri");
  std::optional<TextBuffer> text;
  if (const DocumentPtr last = close(uri); last && member(params, "contentChanges").getAsArray())
    text = last->text;

  for (const json::Value &change : arrayAt(params, "contentChanges")) {
    const std::optional<llvm::StringRef> inserted = member(change, "text").getAsString();
    const std::optional<Position> start = positionAt(change, "range.start");
    const std::optional<Position> end = positionAt(change, "range.end");
    if (inserted && member(change, "range").getAsNull())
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

DocumentPtr Documents::close(const std::string &uri) {
  const auto entry = newest.extract(uri);
  if (!entry)
    return nullptr;
  entry.mapped()->superseded = true;
  return entry.mapped();
}

DocumentPtr Documents::replace(const json::Value &params, TextBuffer text) {
  const std::string uri = stringAt(params, "textDocument.uri");
  const int64_t version = member(params, "textDocument.version").getAsInteger().value_or(0);
  close(uri);
  return newest[uri] = std::make_shared<Document>(uri, version, std::move(text));
}

} // namespace loupe::lsp

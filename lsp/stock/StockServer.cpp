#include "lsp/stock/StockServer.h"

#include "lsp/stock/StockText.h"
#include "passes/vector-index/VectorIndex.h"
#include "support/Limits.h"

namespace loupe::lsp {
namespace {

using llvm::lsp::URIForFile;

void positionsToChild(json::Value &value, const TextBuffer &text) {
  if (const std::optional<Position> position = positionAt(value, ""))
    value = text.toByteColumn(*position);
  else if (json::Object *object = value.getAsObject())
    for (auto &[key, child] : *object)
      positionsToChild(child, text);
  else if (json::Array *array = value.getAsArray())
    for (json::Value &element : *array)
      positionsToChild(element, text);
}

/// Gives the child's answer the editor's URI, columns and op names.
void answerToEditor(json::Value &value, const OpenText &document, const URIForFile &childUri) {
  if (json::Array *array = value.getAsArray())
    for (json::Value &element : *array)
      answerToEditor(element, document, childUri);
  json::Object *object = value.getAsObject();
  if (!object)
    return;
  if (const std::optional<Position> position = positionAt(value, "")) {
    value = document.text.fromByteColumn(*position);
    return;
  }
  if (const std::optional<llvm::StringRef> uri = object->getString("uri")) {
    if (llvm::expectedToOptional(URIForFile::fromURI(*uri)) != childUri)
      return;
    (*object)["uri"] = document.uri;
  }
  for (auto &[key, child] : *object) {
    if ((key == "message" || key == "value") && child.getAsString())
      child = vector_index::swapOut(child.getAsString()->str());
    else
      answerToEditor(child, document, childUri);
  }
}

void hideOurDialect(json::Value &completions) {
  json::Array *items = completions.getAsObject() ? completions.getAsObject()->getArray("items") : nullptr;
  if (!items)
    return;
  const auto ours = llvm::find_if(
      *items, [](const json::Value &item) { return stringAt(item, "label") == vector_index::dialectName; });
  if (ours != items->end())
    items->erase(ours);
}

} // namespace

json::Value errorAt(const OpenText &document, int64_t offset, std::string message) {
  return json::Object{{"range", rangeJson(document, {offset, offset + 1})},
                      {"severity", static_cast<int>(llvm::lsp::DiagnosticSeverity::Error)},
                      {"source", "mlir-loupe"},
                      {"message", std::move(message)}};
}

StockServer::Shadow &StockServer::shadowOf(const std::string &uri) {
  if (const auto found = shadows.find(uri); found != shadows.end())
    return found->second;
  // The child takes only files, and tells them apart by their paths.
  std::optional<URIForFile> file = llvm::expectedToOptional(URIForFile::fromURI(uri));
  if (!file || llvm::any_of(shadows, [&](const auto &other) { return other.second.uri == *file; }))
    file = llvm::cantFail(URIForFile::fromFile("/mlir-loupe-buffer/" + std::to_string(++madeUpNames)));
  return shadows[uri] = {*file};
}

void StockServer::dropChild() {
  child.reset();
  for (auto &[uri, shadow] : shadows)
    shadow.current = shadow.open = false;
}

llvm::Expected<json::Value> StockServer::withChild(Exchange exchange, const std::stop_token &stop) {
  const auto attempt = [&]() -> llvm::Expected<json::Value> {
    if (!child)
      if (llvm::Error error = StockProcess::start(extensions, stop).moveInto(child))
        return error;
    return exchange();
  };
  for (bool last = false;; last = true) {
    llvm::Expected<json::Value> answer = attempt();
    if (answer)
      return answer;
    dropChild();
    const std::string end = toString(answer.takeError());
    if (stop.stop_requested())
      return protocolError(ErrorCode::ContentModified, "the text has changed");
    if (last)
      return llvm::createStringError("MLIR's parser " + end);
  }
}

StockServer::Shadow &StockServer::show(const OpenTextPtr &document, const std::stop_token &stop) {
  Shadow &shadow = shadowOf(document->uri);
  if (shadow.document.lock() == document && (shadow.current || shadow.refused))
    return shadow;

  StockText shown = stockTextOf(document->text.bytes());
  shadow.document = document;
  shadow.notExact = std::move(shown.notExact);
  shadow.current = false;
  shadow.refused = true;
  shadow.diagnostics.clear();
  if (shown.tooDeep) {
    shadow.diagnostics.push_back(
        errorAt(*document, *shown.tooDeep,
                llvm::formatv("brackets nest deeper than the limit of {0:N} levels", limits::nesting)));
    return shadow;
  }

  // To open a document that is open replaces it.
  const json::Object item{{"uri", shadow.uri.uri()},
                          {"languageId", "mlir"},
                          {"version", document->version},
                          {"text", llvm::StringRef(shown.text)}};
  llvm::Expected<json::Value> published = withChild(
      [&] {
        return child->notify("textDocument/didOpen", json::Object{{"textDocument", json::Object(item)}},
                             stop);
      },
      stop);
  if (!published) {
    shadow.diagnostics.push_back(errorAt(*document, 0, toString(published.takeError())));
    (*shadow.diagnostics.back().getAsObject())["data"] = json::Object{{"crashed", true}};
    return shadow;
  }
  shadow.refused = false;
  shadow.current = shadow.open = true;
  shadow.diagnostics = arrayAt(*published, "params.diagnostics");
  for (json::Value &diagnostic : shadow.diagnostics)
    answerToEditor(diagnostic, *document, shadow.uri);
  return shadow;
}

json::Array StockServer::diagnose(const OpenTextPtr &document, const std::stop_token &stop) {
  return show(document, stop).diagnostics;
}

llvm::Expected<json::Value> StockServer::request(const OpenTextPtr &document, llvm::StringRef method,
                                                 const json::Object &params, const std::stop_token &stop) {
  llvm::Expected<json::Value> response = withChild(
      [&]() -> llvm::Expected<json::Value> {
        if (document && show(document, stop).refused)
          return nullptr;
        return child->request(method, params, stop);
      },
      stop);
  if (!response)
    return response;
  if (const std::optional<int64_t> code = member(*response, "error.code").getAsInteger())
    return protocolError(static_cast<ErrorCode>(*code), stringAt(*response, "error.message"));
  json::Value *result = response->getAsObject() ? response->getAsObject()->get("result") : nullptr;
  return result ? std::move(*result) : json::Value(nullptr);
}

llvm::Expected<json::Value> StockServer::ask(const OpenTextPtr &document, llvm::StringRef method,
                                             json::Object params, const std::stop_token &stop) {
  const Shadow &shadow = show(document, stop);
  if (shadow.refused)
    return nullptr;
  params["textDocument"] = json::Object{{"uri", shadow.uri.uri()}};
  for (auto &[key, value] : params)
    positionsToChild(value, document->text);
  llvm::Expected<json::Value> result = request(document, method, params, stop);
  if (result) {
    answerToEditor(*result, *document, shadow.uri);
    hideOurDialect(*result);
  }
  return result;
}

llvm::Expected<json::Value> StockServer::toBytecode(const OpenTextPtr &document,
                                                    const std::stop_token &stop) {
  const Shadow &shadow = show(document, stop);
  if (shadow.refused)
    return llvm::createStringError(stringAt(shadow.diagnostics.front(), "message"));
  if (!shadow.notExact.empty())
    return llvm::createStringError("cannot convert to bytecode: " + shadow.notExact);
  return request(document, "mlir/convertToBytecode", json::Object{{"uri", shadow.uri.uri()}}, stop);
}

llvm::Expected<json::Value> StockServer::fromBytecode(const std::string &uri, const std::stop_token &stop) {
  llvm::Expected<json::Value> result =
      request(nullptr, "mlir/convertFromBytecode", json::Object{{"uri", uri}}, stop);
  if (!result)
    return result;
  return json::Object{{"output", vector_index::swapOut(stringAt(*result, "output"))}};
}

void StockServer::close(const std::string &uri, const std::stop_token &stop) {
  const auto entry = shadows.extract(uri);
  if (!entry || !entry.mapped().open)
    return;
  const json::Object params{{"textDocument", json::Object{{"uri", entry.mapped().uri.uri()}}}};
  if (llvm::errorToBool(child->notify("textDocument/didClose", params, stop).takeError()))
    dropChild();
}

} // namespace loupe::lsp

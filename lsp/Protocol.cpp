#include "lsp/Protocol.h"

namespace loupe::lsp {

const json::Value &member(const json::Value &value, llvm::StringRef path) {
  static const json::Value missing = nullptr;
  const json::Value *found = &value;
  while (found && !path.empty()) {
    const auto [key, rest] = path.split('.');
    const json::Object *object = found->getAsObject();
    found = object ? object->get(key) : nullptr;
    path = rest;
  }
  return found ? *found : missing;
}

std::string stringAt(const json::Value &value, llvm::StringRef path) {
  return member(value, path).getAsString().value_or("").str();
}

bool flagAt(const json::Value &value, llvm::StringRef path) {
  return member(value, path).getAsBoolean().value_or(false);
}

const json::Array &arrayAt(const json::Value &value, llvm::StringRef path) {
  static const json::Array missing;
  const json::Array *array = member(value, path).getAsArray();
  return array ? *array : missing;
}

std::optional<Position> positionAt(const json::Value &value, llvm::StringRef path) {
  const json::Value &position = member(value, path);
  const std::optional<int64_t> line = member(position, "line").getAsInteger();
  const std::optional<int64_t> character = member(position, "character").getAsInteger();
  if (!line || !character)
    return std::nullopt;
  return Position{*line, *character};
}

json::Value toJSON(Position position) {
  return json::Object{{"line", position.line}, {"character", position.character}};
}

json::Value rangeJson(Position start, Position end) { return json::Object{{"start", start}, {"end", end}}; }

json::Value rangeJson(const OpenText &document, const Range &range) {
  return rangeJson(document.text.positionOf(range.begin), document.text.positionOf(range.end));
}

Editor Editor::describedBy(const json::Value &params) {
  const json::Value &can = member(params, "capabilities");
  const json::Value &actions = member(can, "textDocument.codeAction");
  return {
      .actionLiterals = member(actions, "codeActionLiteralSupport").getAsObject() != nullptr,
      .resolvesEdits = llvm::is_contained(arrayAt(actions, "resolveSupport.properties"), json::Value("edit")),
      .disabledActions = flagAt(actions, "disabledSupport"),
      .appliesEdits = flagAt(can, "workspace.applyEdit"),
      .versionedEdits = flagAt(can, "workspace.workspaceEdit.documentChanges") ||
                        !arrayAt(can, "workspace.workspaceEdit.resourceOperations").empty(),
      .nestedSymbols = flagAt(can, "textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"),
      .progress = flagAt(can, "window.workDoneProgress"),
      .showsDocuments = flagAt(can, "window.showDocument.support"),
      .refreshesLenses = flagAt(can, "workspace.codeLens.refreshSupport"),
      .showsHints = member(can, "textDocument.inlayHint").getAsObject() != nullptr,
      .refreshesHints = flagAt(can, "workspace.inlayHint.refreshSupport"),
      .wantsStockFeatures =
          member(params, "initializationOptions.stockFeatures").getAsBoolean().value_or(true),
      .previewCommand = stringAt(params, "initializationOptions.previewCommand"),
  };
}

json::Value Editor::workspaceEdit(const OpenText &document, const std::vector<Edit> &edits) const {
  json::Array textEdits;
  for (const Edit &edit : edits) {
    TextEdit converted = document.text.toTextEdit(edit);
    textEdits.push_back(json::Object{{"range", rangeJson(converted.start, converted.end)},
                                     {"newText", std::move(converted.text)}});
  }
  if (!versionedEdits)
    return json::Object{{"changes", json::Object{{document.uri, std::move(textEdits)}}}};
  json::Array changes;
  changes.push_back(
      json::Object{{"textDocument", json::Object{{"uri", document.uri}, {"version", document.version}}},
                   {"edits", std::move(textEdits)}});
  return json::Object{{"documentChanges", std::move(changes)}};
}

} // namespace loupe::lsp

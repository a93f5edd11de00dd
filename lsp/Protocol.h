// The protocol's common shapes as JSON, and what an editor says that it can do.
#pragma once

#include "lsp/OpenText.h"
#include "lsp/rpc/Framing.h"

namespace loupe::lsp {

/// The member at a path such as `textDocument.uri`; null where there is none.
const json::Value &member(const json::Value &value, llvm::StringRef path);
/// Empty where the member is no string.
std::string stringAt(const json::Value &value, llvm::StringRef path);
bool flagAt(const json::Value &value, llvm::StringRef path);
/// Empty where the member is no array.
const json::Array &arrayAt(const json::Value &value, llvm::StringRef path);
std::optional<Position> positionAt(const json::Value &value, llvm::StringRef path);

json::Value toJSON(Position position);
json::Value rangeJson(Position start, Position end);
json::Value rangeJson(const OpenText &document, const Range &range);

struct Editor {
  /// From the parameters of `initialize`.
  static Editor describedBy(const json::Value &params);

  /// For exactly this version, where the editor takes versions.
  json::Value workspaceEdit(const OpenText &document, const std::vector<Edit> &edits) const;

  bool actionLiterals = false;
  bool resolvesEdits = false;
  bool disabledActions = false;
  bool appliesEdits = false;
  bool versionedEdits = false;
  bool nestedSymbols = false;
  bool progress = false;
  bool showsDocuments = false;
  bool refreshesLenses = false;
  bool showsHints = false;
  bool refreshesHints = false;
  /// False beside another MLIR server, which then gives the diagnostics, hover and the rest.
  bool wantsStockFeatures = true;
  /// A command of the editor's own that shows a walkthrough; may be empty.
  std::string previewCommand;
};

} // namespace loupe::lsp

// The state that all LSP features share.
#pragma once

#include "lsp/CostSettings.h"
#include "lsp/Protocol.h"
#include "lsp/rpc/Connection.h"
#include "report/Request.h"

namespace loupe::lsp {

/// Fixed once `initialize` is answered, so any thread may read it.
struct ServerState {
  Connection &connection;
  Extensions extensions;
  /// The user's own `opt`, as in `Request::tool`.
  std::string tool;
  Editor editor;
  Memo<Catalog> catalog;
};

/// The document's version and the settings at the time that a request arrived.
struct RequestContext {
  OpenTextPtr document;
  std::string cpu;
  bool fastMath = false;
  bool foldWeights = false;
  CostSettings costs;

  /// What is cached of an estimate is valid for one such key.
  std::string costKey() const { return cpu + " " + std::to_string(costs.revision); }
};

} // namespace loupe::lsp

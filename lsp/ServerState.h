// What all features share.
#pragma once

#include "lsp/Protocol.h"
#include "lsp/rpc/Connection.h"
#include "report/Request.h"

namespace loupe::lsp {

/// Fixed once `initialize` is answered, so any thread may read it.
struct ServerState {
  Connection &connection;
  Extensions extensions;
  /// As `Request::tool`.
  std::string tool;
  Editor editor;
  Memo<Catalog> catalog;
};

/// What a request is about, as things stood when it came.
struct TextOnCore {
  OpenTextPtr document;
  std::string cpu;
  bool fastMath = false;
};

} // namespace loupe::lsp

// Masks what `mlir-lsp-server` can't handle in the user's text, without changing any byte offset.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace loupe::lsp {

struct StockText {
  std::string text;
  /// The first bracket that nests too deeply to be parsed at all.
  std::optional<int64_t> tooDeep;
  /// Set where `text` no longer means exactly what the user wrote: why it can't be saved as bytecode.
  std::string notExact;
};

StockText stockTextOf(const std::string &original);

} // namespace loupe::lsp

// The text that MLIR's own server is shown: the user's, less what trips it, with every byte in its place.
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

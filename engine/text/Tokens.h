// The value names and comments in a piece of MLIR text.
#pragma once

#include "engine/text/Outline.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace loupe::text {

struct ValueToken {
  /// With its `#N`, if it has one, and any blanks and comments before that.
  Span span;
  std::string_view name;
  /// The N of `%r#N`, or 0.
  int index = 0;
};

/// The `loc(...)` that ends an op's text; empty if it has none.
std::string_view trailingLocation(std::string_view op);

/// Skips strings. A comment comes without its line end.
void scanTokens(std::string_view text, llvm::function_ref<void(const ValueToken &)> onValue,
                llvm::function_ref<void(Span)> onComment = nullptr);

} // namespace loupe::text

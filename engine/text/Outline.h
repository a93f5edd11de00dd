// What can be told of MLIR text without parsing it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace loupe::text {

struct Span {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  bool contains(int64_t offset) const { return begin <= offset && offset < end; }
  std::string_view of(std::string_view text) const { return text.substr(begin, size()); }
};

struct FunctionSpan {
  /// From `func.func` to the closing brace.
  Span whole;
  /// The opening brace.
  int64_t body = 0;
};

struct Part {
  Span span;
  /// Each `{-# … #-}`, which holds the resources.
  std::vector<Span> metadata;
  std::vector<FunctionSpan> functions;
  /// Each string of hexadecimal weights in `dense<"0x…">`, quotes included, where it is long.
  std::vector<Span> weights;
};

struct Outline {
  /// Between the `// -----` markers; never empty. A marker's line starts the next part.
  std::vector<Part> parts;
  /// The start of each `// -----` that splits nothing, as it is inside braces, a string or a comment.
  std::vector<int64_t> falseMarkers;
  /// The first bracket past `limits::nesting`.
  std::optional<int64_t> tooDeep;
};

/// Takes linear time, and accepts any bytes. Without `splits`, a marker is a comment like any other.
Outline outline(std::string_view text, bool splits = true);

} // namespace loupe::text

// Structs as bytes, between processes of one build. Large graphs take 60 times their size to read as JSON.
#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <string_view>

namespace loupe {

/// Defined for `Request` (without its sources' bytes), `Report`, `Graph`, `std::vector<Graph>`, `Cost`,
/// `CachedCost`, `std::vector<int64_t>`, `EmittedCode` and `Check`. `unpack` takes any bytes. Only requests,
/// edits, arrays and emitted code keep bytes that are not UTF-8; all other text arrives fit to show.
template <typename T> std::string pack(const T &value);
template <typename T> llvm::Expected<T> unpack(std::string_view bytes);

} // namespace loupe

// Which function is meant. Names repeat, across the parts of a split file and across modules.
#pragma once

#include <compare>
#include <string>
#include <tuple>
#include <vector>

namespace loupe {

struct FunctionId {
  /// The `// -----` part, from 0.
  int part = 0;
  /// The symbols around it and then its own, without a module that holds the whole part. The Nth module
  /// with no name in its block stands as `#N`.
  std::vector<std::string> path;
  /// Another function of its part has its name, so it is shown by its path. This is no part of its identity.
  bool sharesName = false;

  auto operator<=>(const FunctionId &other) const {
    return std::tie(part, path) <=> std::tie(other.part, other.path);
  }
  bool operator==(const FunctionId &other) const { return std::is_eq(*this <=> other); }
};

/// `@f`, or `@a::@g`.
inline std::string spell(const FunctionId &id) {
  std::string text;
  for (const std::string &symbol : id.path)
    text += (text.empty() ? "@" : "::@") + symbol;
  return text;
}

} // namespace loupe

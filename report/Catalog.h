// What the worker can do. Flags, code actions and controls are made from this.
#pragma once

#include <string>
#include <vector>

namespace loupe {

struct OptionInfo {
  std::string name;
  std::string description;
  std::string defaultValue;
  /// Empty for a whole number.
  std::vector<std::string> choices;
};

struct TransformInfo {
  std::string name;
  /// A command, such as "Vectorize pooling".
  std::string title;
  std::string description;
  std::vector<OptionInfo> options;
  /// The forms worth comparing, each as `NAME:KEY=VALUE`. May be empty.
  std::vector<std::string> variants;
};

struct CoreInfo {
  std::string name;
  int vectorBits = 0;
  /// One of the three cores that variants are compared on.
  bool featured = false;
};

struct Catalog {
  std::vector<TransformInfo> transforms;
  std::vector<CoreInfo> cores;
};

} // namespace loupe

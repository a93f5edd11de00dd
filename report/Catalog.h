// What the worker can do. Flags, code actions and controls are made from this.
#pragma once

#include "report/Steps.h"

#include <string>
#include <vector>

namespace loupe {

struct OptionInfo {
  std::string name;
  std::string description;
  std::string defaultValue;
  /// Empty for a whole number.
  std::vector<std::string> choices;
  /// Whether its choices are the variants that `--compare` and the editor offer.
  bool isVariant = false;
};

struct TransformInfo {
  std::string name;
  /// A command, such as "Vectorize pooling".
  std::string title;
  std::string description;
  std::vector<OptionInfo> options;
  /// The forms worth comparing. May be empty.
  std::vector<StepSpec> variants;
  /// The transform aims to save cycles, so it is a candidate in `bestStep`.
  bool isOptimization = false;
  /// It changes results by more than the order of sums does, so `bestStep` takes it only with fast math.
  bool approximates = false;
};

struct CoreInfo {
  std::string name;
  int vectorBits = 0;
  /// One of the three cores that variants are compared on.
  bool featured = false;
  /// Says what is known of the core, and from which source.
  std::string description;
};

struct Catalog {
  std::vector<TransformInfo> transforms;
  std::vector<CoreInfo> cores;
};

/// The steps of a run that names none.
inline std::vector<StepSpec> plainRun(const std::vector<TransformInfo> &transforms) {
  std::vector<StepSpec> steps = {{.name = std::string(bestStep)}};
  for (const TransformInfo &transform : transforms)
    if (!transform.isOptimization)
      steps.push_back({.name = transform.name});
  return steps;
}

} // namespace loupe

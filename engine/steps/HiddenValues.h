// A pass saw values that its log leaves out: elided constants, resources without data, and symbols that no
// dump shows. The check makes up others, which is fair only if the pass did not rely on the real ones.
#pragma once

#include "engine/document/FunctionVersion.h"

namespace loupe::engine {

/// Names a hidden value that a pass between the two versions may have folded, made or revealed.
std::optional<std::string> findFoldedHiddenValue(const FunctionVersion &before, const FunctionVersion &after);

/// Elided constants of one type can only be paired by their order, which a pass may change. While this lives,
/// they are all one value in the shared IR, so any pairing is right.
class UniformElidedConstants {
public:
  UniformElidedConstants(const FunctionVersion &before, const FunctionVersion &after);
  UniformElidedConstants(const UniformElidedConstants &) = delete;
  UniformElidedConstants &operator=(const UniformElidedConstants &) = delete;
  ~UniformElidedConstants();

  /// A version has two of one type.
  bool hasNamesakes = false;

private:
  std::vector<std::pair<mlir::Operation *, mlir::NamedAttribute>> replaced;
};

} // namespace loupe::engine

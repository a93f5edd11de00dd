// Finds the first layer whose value differs, by making each layer's value a result of both sides.
#pragma once

#include "analysis/layers/Layers.h"

namespace loupe::analysis {

class Probes {
public:
  /// With `usesChanged`, a layer may differ though its ops do not.
  Probes(const Layering &before, const Layering &after, bool usesChanged);

  /// Each line is of the before side's layer, in the input.
  std::optional<int> onlySuspect() const;
  bool canProbe() const { return !probes.empty(); }
  /// In front of the functions' own. It changes their IR.
  void addToResults() const;
  /// Given the first result that then differs, if one does.
  std::optional<int> suspectFor(std::optional<int> result) const;

private:
  struct Suspect {
    int line = 0;
    bool isProbed = false;
  };

  struct Probe {
    std::array<mlir::Value, 2> values;
    int line = 0;
    /// How many suspects there are up to its layer.
    size_t suspects = 0;
  };

  std::vector<Suspect> suspects;
  std::vector<Probe> probes;
};

} // namespace loupe::analysis

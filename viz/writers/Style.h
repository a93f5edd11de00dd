// How a graph looks on paper. Each kind of change has its own outline and marker, not only its own colour.
#pragma once

#include "report/Graph.h"

namespace loupe::viz {

inline constexpr std::string_view inkColour = "#1f2328";
inline constexpr std::string_view faintInkColour = "#57606a";
inline constexpr std::string_view ruleColour = "#afb8c1";

/// Laid over a layer's node. The dearest gets this opacity.
inline constexpr std::string_view heatColour = "#fb8500";
inline constexpr double fullHeat = 0.5;

struct NodeStyle {
  std::string_view name;
  std::string_view marker;
  std::string_view fill;
  std::string_view stroke;
  double strokeWidth = 1;
  bool dashed = false;
  std::string_view ink = inkColour;
  std::string_view faintInk = faintInkColour;
};

inline constexpr NodeStyle removedTransposeStyle = {
    "removed transpose", "✕", "#cf222e", "#82071e", 3, false, "#ffffff", "#ffffff"};

/// In the order of `Change`.
inline constexpr NodeStyle changeStyles[] = {
    {"kept", "", "#f6f8fa", "#8c959f", 1},
    {"changed", "~", "#fff8c5", "#9a6700", 1.5},
    {"added", "+", "#dafbe1", "#1a7f37", 2},
    {"removed", "−", "#ffebe9", "#cf222e", 1.5, true},
};

constexpr const NodeStyle &styleOf(Change change) { return changeStyles[static_cast<int>(change)]; }
constexpr const NodeStyle &styleOf(const Node &node) {
  return node.removedTranspose ? removedTransposeStyle : styleOf(node.change);
}
constexpr std::string_view edgeColour(Change change) {
  return change == Change::Kept ? "#6e7781" : styleOf(change).stroke;
}
constexpr std::string_view regionColour(Change change) {
  return change == Change::Kept ? ruleColour : styleOf(change).stroke;
}

} // namespace loupe::viz

// The arithmetic of Winograd's F(m, r), which gets m results of an r-tap filter from m + r - 1 products.
#pragma once

#include <mlir/Dialect/Linalg/IR/Linalg.h>

#include <array>
#include <optional>
#include <vector>

namespace loupe::passes::winograd {

using Fmr = mlir::linalg::WinogradConv2DFmr;

enum class Stage { Filter, Input, Output };

enum Axis { Vertical, Horizontal };
inline constexpr std::array axes = {Vertical, Horizontal};

/// F(m, r) along each axis, or F(1, 1) along the unit axis of a 1×r or r×1 filter.
struct Algorithm {
  Fmr fmr{};
  std::array<bool, 2> transforms{};

  int64_t m(Axis axis) const { return transforms[axis] ? getFmrFromWinogradConv2DFmr(fmr).first : 1; }
  int64_t r(Axis axis) const { return transforms[axis] ? getFmrFromWinogradConv2DFmr(fmr).second : 1; }
  int64_t points(Axis axis) const { return m(axis) + r(axis) - 1; }

  /// The pixels that a stage touches along an axis, for a count of tiles or an affine expression of it.
  template <typename Count> Count pixels(Stage stage, Axis axis, Count tiles) const {
    return tiles * (stage == Stage::Filter ? 0 : m(axis)) +
           (stage == Stage::Output ? 0 : r(axis) - (stage == Stage::Input));
  }
};

/// Constant factors can move between the three stages.
enum class Scaling {
  /// As in `linalg.winograd_*`, for a stage whose result others may read.
  Mlir,
  /// All in the filter's stage, which is the smallest.
  InFilter,
};

/// A product with a constant matrix, as straight-line code. Values count the inputs, then the steps.
struct Recipe {
  /// `addend + factor * term`
  struct Step {
    std::optional<int> addend;
    double factor = 1;
    int term = 0;
  };

  int inputs = 0;
  std::vector<Step> steps;
  std::vector<int> outputs;

  int64_t multiplications() const;
};

/// A stage's work along one axis of one tile.
Recipe recipeFor(Stage stage, Fmr fmr, Scaling scaling);

} // namespace loupe::passes::winograd

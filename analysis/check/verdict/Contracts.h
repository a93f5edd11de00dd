// What each contract asks of the results, for each class of input.
#pragma once

#include "analysis/check/inputs/Edges.h"
#include "report/Steps.h"

namespace loupe::analysis::check {

enum class Rule {
  /// Every element must agree, within what rounding explains.
  Compare,
  /// The same, but only while the sides round alike: another order of a sum overflows in other places.
  CompareUnlessReordered,
  /// A NaN may spread, but may not be dropped.
  Relax,
  Skip,
};

constexpr Rule ruleFor(FloatContract contract, InputClass inputs) {
  using enum Rule;
  // clang-format off
  constexpr std::array<std::array<Rule, 4>, 3> rules = {{
      // Finite  WithNaNs  WithInfinities  Overflowing
      {Compare,  Compare,  Compare,        Compare},                // Exact
      {Compare,  Compare,  Compare,        CompareUnlessReordered}, // Reorders
      {Compare,  Relax,    Skip,           Skip},                   // Approximates
  }};
  // clang-format on
  return rules[static_cast<int>(contract)][static_cast<int>(inputs)];
}

inline bool mayUsePolynomials(FloatContract contract, const Traits &traits) {
  return contract == FloatContract::Approximates && traits.hasExpandedOps;
}

/// The distance from 1 to the next float.
inline double epsilonOf(Element element) {
  return std::ldexp(1.0, 1 - static_cast<int>(llvm::APFloat::semanticsPrecision(semanticsOf(element))));
}

/// An approximation may flush subnormals.
inline double flushedBelow(FloatContract contract, Element element) {
  return contract == FloatContract::Approximates
             ? std::ldexp(1.0, llvm::APFloat::semanticsMinExponent(semanticsOf(element)))
             : 0;
}

/// The share of its own size by which an element may be off without further explanation. The errors of a
/// sum's roundings add up like a random walk.
inline double toleranceFor(FloatContract contract, Element element, const Traits &traits) {
  constexpr double polynomialError = 1e-4;
  if (contract == FloatContract::Exact || !element.isFloat())
    return 0;
  const double rounding = epsilonOf(element) * (1 + std::sqrt(traits.longestSum[element.format]));
  return mayUsePolynomials(contract, traits) ? std::max(rounding, polynomialError) : rounding;
}

} // namespace loupe::analysis::check
